#include "analysis/summary/of_profile.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/causes/delay_kind.h"
#include "analysis/findings/findings.h"
#include "analysis/region_traits.h"
#include "analysis/summary/efficiency.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;

IdVector<LocationId, double> by_location(const Profile& profile, MetricId metric) {
    IdVector<LocationId, double> sums(profile.locations.size());
    for (const Cell& cell : profile.cells(metric)) {
        sums[cell.location] += cell.value;
    }
    return sums;
}

// The call path with most of the cells' sum, and the locations that have a notable part of that.
std::pair<CallPathId, std::vector<LocationId>> main_place(const std::vector<Cell>& cells) {
    std::map<CallPathId, double> sums;
    for (const Cell& cell : cells) {
        sums[cell.path] += cell.value;
    }
    const CallPathId path =
        std::max_element(sums.begin(), sums.end(), [](const auto& a, const auto& b) {
            return a.second < b.second;
        })->first;
    FlatMap<LocationId, double> amounts;
    for (const Cell& cell : cells) {
        amounts[cell.location] += cell.path == path ? cell.value : 0;
    }
    return {path, notable(amounts)};
}

std::optional<Cause> cause_of(const Profile& profile, MetricId wait) {
    const DelayMetrics& metrics = delay_metrics[raw(delay_kind_of(wait))];
    const std::vector<Cell> costs =
        profile::sum(profile.cells(metrics.short_term), profile.cells(metrics.long_term));
    if (costs.empty()) {
        return std::nullopt;
    }
    auto [path, locations] = main_place(costs);
    return locations.empty() ? std::nullopt
                             : std::optional(Cause{path, false, std::move(locations)});
}

// No program can give its threads work during MPI_Init or MPI_Finalize.
std::optional<Finding> finding_of_idle_threads(const Profile& profile, double threshold) {
    Finding finding;
    finding.metric = "omp_idle_threads"_metric;
    IdVector<trace::RegionId, MetricId> kinds;
    for (const trace::Region& region : profile.regions) {
        kinds.push_back(traits_of(region).time_metric);
    }
    std::vector<Cell> cells;
    for (const Cell& cell : profile.metrics[finding.metric].own_cells) {
        if (kinds[profile.paths[cell.path].region] != "mpi_init_exit"_metric) {
            cells.push_back(cell);
            finding.seconds += cell.value;
        }
    }
    if (finding.seconds <= threshold || threshold <= 0) {
        return std::nullopt;
    }
    std::tie(finding.wait_path, finding.waiters) = main_place(cells);
    std::set<uint32_t> ranks;
    for (const LocationId worker : finding.waiters) {
        ranks.insert(profile.locations[worker].rank);
    }
    for (const LocationId id : profile.locations.ids()) {
        if (profile.locations[id].thread == 0 && ranks.contains(profile.locations[id].rank)) {
            finding.waited_for.push_back(id);
        }
    }
    finding.cause = Cause{finding.wait_path, false, finding.waited_for};
    return finding;
}

}  // namespace

// A profile does not say what came before MPI_Init, so only the calls themselves are left out.
void describe_run(Result& result) {
    const Profile& profile = result.profile;
    const IdVector<LocationId, double> time = by_location(profile, "time"_metric);
    const IdVector<LocationId, double> edges = by_location(profile, "mpi_init_exit"_metric);
    const IdVector<LocationId, double> useful = by_location(profile, "comp"_metric);
    std::set<std::string_view> hosts;
    std::set<uint32_t> ranks;
    RunFacts run{.devices = static_cast<uint32_t>(profile.devices.size()), .is_profile = true};
    double span = 0;
    double all_useful = 0;
    double most_useful = 0;
    for (const LocationId id : profile.locations.ids()) {
        hosts.insert(profile.locations[id].host);
        ranks.insert(profile.locations[id].rank);
        if (profile.locations[id].kind == trace::LocationKind::Thread) {
            ++run.threads;
            run.seconds = std::max(run.seconds, time[id]);
            span = std::max(span, time[id] - edges[id]);
            all_useful += useful[id];
            most_useful = std::max(most_useful, useful[id]);
        }
    }
    hosts.erase(trace::unknown_host);
    run.ranks = static_cast<uint32_t>(ranks.size());
    run.hosts = static_cast<uint32_t>(hosts.size());
    run.is_summary = std::none_of(
        profile.metrics.begin(), profile.metrics.end(),
        [](const profile::Metric& metric) { return metric.is_held && metric.is_wait(); });
    result.run = run;
    result.efficiency = {};
    result.efficiency.seconds = span;
    if (span > 0) {
        result.efficiency.overall = factors_of(all_useful / run.threads, most_useful, span);
    }
}

void take_measured_figures(Result& result, std::span<const Result> sources) {
    const auto count = static_cast<double>(sources.size());
    std::map<std::string, std::vector<double>> values;
    result.run.seconds = result.run.paused_seconds = 0;
    for (const Result& source : sources) {
        result.run.seconds += source.run.seconds / count;
        result.run.paused_seconds += source.run.paused_seconds / count;
        for (const auto& [name, value] : source.efficiency.figures()) {
            values[name].push_back(value);
        }
    }
    Efficiency::Figures figures;
    for (const auto& [name, all] : values) {
        if (all.size() == sources.size()) {
            figures.emplace_back(name, std::accumulate(all.begin(), all.end(), 0.0) / count);
        }
    }
    result.efficiency = Efficiency::of(figures);
}

// Without the single waits, a finding is a pattern, and its cause the costliest of that kind.
void list_findings(Result& result) {
    constexpr double notable_share = 0.01;
    const Profile& profile = result.profile;
    result.findings.clear();
    result.shutdown.reset();
    if (result.run.is_difference) {
        return;
    }
    const double threshold = notable_share * result.all_time();
    for (const MetricId metric : profile.metrics.ids()) {
        Finding finding;
        finding.seconds = profile.metrics[metric].is_wait() ? profile.total(metric) : 0;
        if (finding.seconds > threshold && threshold > 0) {
            finding.metric = metric;
            std::tie(finding.wait_path, finding.waiters) = main_place(profile.cells(metric));
            finding.cause = cause_of(profile, metric);
            finding.waited_for = finding.cause ? finding.cause->locations : finding.waited_for;
            result.findings.push_back(std::move(finding));
        }
    }
    if (std::optional<Finding> idling = finding_of_idle_threads(profile, threshold)) {
        result.findings.push_back(std::move(*idling));
    }
    std::stable_sort(result.findings.begin(), result.findings.end(),
                     [](const Finding& a, const Finding& b) { return a.seconds > b.seconds; });
}

}  // namespace waitscope::analysis
