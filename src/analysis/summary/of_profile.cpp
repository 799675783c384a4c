#include "analysis/summary/of_profile.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/causes/delay_kind.h"
#include "analysis/findings/drafts.h"
#include "analysis/findings/plan.h"
#include "analysis/region_traits.h"
#include "analysis/summary/efficiency.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;

// The call path with most of the cells' sum.
struct MainPlace {
    CallPathId path;
    double seconds;
    std::vector<LocationId> locations;  // Those that have a notable part of it.
};

MainPlace main_place(const std::vector<Cell>& cells) {
    std::map<CallPathId, double> sums;
    for (const Cell& cell : cells) {
        sums[cell.path] += cell.value;
    }
    const auto largest = std::max_element(
        sums.begin(), sums.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    FlatMap<LocationId, double> amounts;
    for (const Cell& cell : cells) {
        amounts[cell.location] += cell.path == largest->first ? cell.value : 0;
    }
    return {largest->first, largest->second, notable(amounts)};
}

std::optional<Cause> cause_of(const Profile& profile, MetricId wait) {
    const DelayMetrics& metrics = delay_metrics[raw(delay_kind_of(wait))];
    const std::vector<Cell> costs =
        profile::sum(profile.cells(metrics.short_term), profile.cells(metrics.long_term));
    if (costs.empty()) {
        return std::nullopt;
    }
    MainPlace place = main_place(costs);
    return place.locations.empty() ? std::nullopt
                                   : std::optional(Cause{place.path, std::move(place.locations)});
}

// A profile has no steps to compare, so only the kinds that the pattern itself shows can be told.
FindingKind kind_by_pattern(MetricId wait) {
    if (topic_of(wait, false) == Topic::Lock) {
        return FindingKind::Lock;
    }
    return delay_kind_of(wait) == DelayKind::Device ? FindingKind::Device
                                                    : FindingKind::Unexplained;
}

// One for each call path in which more than `threshold` is waited, or else for the one with most.
void add_findings_of(MetricId metric, double threshold, Result& result) {
    std::vector<Cell> cells = result.profile.cells(metric);
    const std::optional<Cause> cause = cause_of(result.profile, metric);
    for (bool is_first = true; !cells.empty(); is_first = false) {
        MainPlace place = main_place(cells);
        if (!is_first && place.seconds <= threshold) {
            return;
        }
        Finding& finding = result.findings.emplace_back();
        finding.kind = kind_by_pattern(metric);
        finding.metric = metric;
        finding.wait_path = place.path;
        finding.seconds = place.seconds;
        finding.waiters = std::move(place.locations);
        finding.cause = cause;
        finding.waited_for = cause ? cause->locations : std::vector<LocationId>();
        std::erase_if(cells, [&](const Cell& cell) { return cell.path == place.path; });
    }
}

// No program can give its threads work during MPI_Init or MPI_Finalize.
std::optional<Finding> finding_of_idle_threads(const Profile& profile, double threshold) {
    Finding finding;
    finding.kind = FindingKind::SerialSection;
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
    const MainPlace place = main_place(cells);
    finding.wait_path = place.path;
    finding.waiters = place.locations;
    std::set<uint32_t> ranks;
    for (const LocationId worker : finding.waiters) {
        ranks.insert(profile.locations[worker].rank);
    }
    for (const LocationId id : profile.locations.ids()) {
        if (profile.locations[id].thread == 0 && ranks.contains(profile.locations[id].rank)) {
            finding.waited_for.push_back(id);
        }
    }
    const PathFacts paths(profile);
    finding.contributions = Contributions(paths, paths.by_path(cells)).list();
    finding.cause = Cause{finding.contributions.front().path, finding.waited_for};
    return finding;
}

}  // namespace

// A profile does not say what came before MPI_Init, so only the calls themselves are left out.
void describe_run(Result& result) {
    const Profile& profile = result.profile;
    const IdVector<LocationId, double> time = profile.by_location({"time"_metric});
    const IdVector<LocationId, double> edges = profile.by_location({"mpi_init_exit"_metric});
    const IdVector<LocationId, double> useful = profile.by_location({"comp"_metric});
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

// Without the single waits, a finding is a pattern at one place, and its cause the costliest of
// that kind.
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
        if (profile.metrics[metric].is_wait() && profile.total(metric) > threshold &&
            threshold > 0) {
            add_findings_of(metric, threshold, result);
        }
    }
    if (std::optional<Finding> idling = finding_of_idle_threads(profile, threshold)) {
        result.findings.push_back(std::move(*idling));
    }
    std::stable_sort(result.findings.begin(), result.findings.end(),
                     [](const Finding& a, const Finding& b) { return a.seconds > b.seconds; });
}

}  // namespace waitscope::analysis
