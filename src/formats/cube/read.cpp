#include <fmt/format.h>

#include <cstdlib>

#include "analysis/device_traits.h"
#include "analysis/summary/of_profile.h"
#include "base/text.h"
#include "formats/cube/cube.h"
#include "formats/cube/derived.h"
#include "formats/cube/names.h"
#include "formats/cube/values.h"

namespace waitscope::formats {
namespace {

using profile::Cell;
using profile::MetricId;
using profile::Profile;

// Values as Cube has them, each including its sub-metrics.
using Stored = std::map<MetricId, std::vector<Cell>>;

// Score-P's name for Scalasca's metric. Beside that one, it is a counter of its own.
bool stands_for_bytes_rcvd(const cube::StoredMetric& stored, const cube::Anchor& anchor) {
    return stored.name == "bytes_received" &&
           std::none_of(anchor.metrics.begin(), anchor.metrics.end(),
                        [](const cube::StoredMetric& other) { return other.name == "bytes_rcvd"; });
}

MetricId metric_for(const cube::StoredMetric& stored, const cube::Anchor& anchor,
                    Profile& profile) {
    const std::optional<MetricId> known =
        profile.find_metric(stands_for_bytes_rcvd(stored, anchor) ? "bytes_rcvd" : stored.name);
    if (known) {
        return *known;
    }
    profile::Metric metric{stored.name, stored.unit,
                           profile.find_metric(stored.parent).value_or(none<MetricId>),
                           profile::Relation::Part};
    metric.fold = cube::fold_of(stored);
    metric.explanation = stored.explanation;
    return profile.add_metric(std::move(metric));
}

Stored read_metrics(const cube::TarReader& tar, const cube::Anchor& anchor,
                    analysis::Result& result) {
    constexpr size_t most_metrics = 50'000;
    Profile& profile = result.profile;
    Stored stored;
    std::vector<std::string> left_out;
    trace::Problems problems;
    for (const cube::StoredMetric& metric : anchor.metrics) {
        std::optional<std::vector<Cell>> cells;
        const bool is_derived = contains(metric.type, "DERIVED");
        if (!is_derived && profile.metrics.size() < most_metrics) {
            cells = cube::read_values(tar, anchor, metric, problems);
        }
        if (cells) {
            stored[metric_for(metric, anchor, profile)] = std::move(*cells);
        } else if (!profile.find_metric(metric.name)) {
            left_out.push_back(metric.name);
        }
    }
    problems.add(trace::ProblemKind::MetricLeftOut,
                 fmt::format("{}, whose values are derived, or not single numbers",
                             fmt::join(left_out, ", ")),
                 left_out.size());
    result.problems = problems.list();
    return stored;
}

bool is_kind_of_time(const Profile& profile, MetricId metric) {
    while (profile.metrics[metric].parent != none<MetricId> &&
           profile.metrics[metric].relation == profile::Relation::Summand) {
        metric = profile.metrics[metric].parent;
    }
    return metric == "time"_metric;
}

// Other tools store only `time`, or divide it otherwise. Ours goes by each call path's last region.
void divide_time(Stored& stored, Profile& profile) {
    const std::vector<Cell> management = stored.contains("omp_management"_metric)
                                             ? stored["omp_management"_metric]
                                             : std::vector<Cell>();
    const std::vector<Cell> time = profile::difference(stored["time"_metric], management);
    std::erase_if(stored, [&](const auto& entry) { return is_kind_of_time(profile, entry.first); });
    IdVector<trace::RegionId, std::array<MetricId, 2>> kinds;
    for (const trace::Region& region : profile.regions) {
        const analysis::RegionTraits traits = analysis::traits_of(region);
        const bool is_flush = region.name == "TRACE BUFFER FLUSH";
        kinds.push_back({is_flush ? "overhead"_metric : traits.time_metric,
                         analysis::stream_traits(region, traits).time_metric});
    }
    for (const Cell& cell : time) {
        const bool is_stream = profile.locations[cell.location].kind == trace::LocationKind::Stream;
        profile.metrics[kinds[profile.paths[cell.path].region][is_stream ? 1 : 0]]
            .own_cells.push_back(cell);
    }
    profile.metrics["omp_management"_metric].own_cells = management;
    for (const MetricId metric : profile.metrics.ids()) {
        profile.metrics[metric].is_held |= is_kind_of_time(profile, metric);
    }
}

// Score-P counts the bytes of all MPI calls as sent or received.
void part_collective_bytes(Stored& stored, const Profile& profile, MetricId all,
                           MetricId collective) {
    if (!stored.contains(all) || stored.contains(collective)) {
        return;
    }
    IdVector<trace::RegionId, MetricId> kinds;
    for (const trace::Region& region : profile.regions) {
        kinds.push_back(analysis::traits_of(region).time_metric);
    }
    stored[collective] = {};
    for (const Cell& cell : std::exchange(stored[all], {})) {
        const bool is_collective =
            kinds[profile.paths[cell.path].region] == "mpi_collective"_metric;
        stored[is_collective ? collective : all].push_back(cell);
    }
}

// Children come after their parents, so going backward finds each one's summands done.
void take_own_values(const Stored& stored, Profile& profile) {
    for (auto entry = stored.rbegin(); entry != stored.rend(); ++entry) {
        const auto& [metric, cells] = *entry;
        profile.metrics[metric].own_cells = profile::difference(cells, profile.cells(metric));
        profile.mark_as_held(metric);
    }
}

void take_own_facts(const std::map<std::string, std::string>& attributes,
                    analysis::Result& result) {
    analysis::Efficiency::Figures figures;
    for (const auto& [name, text] : attributes) {
        const double number = std::strtod(text.c_str(), nullptr);
        const bool is_time = name == cube::key::seconds || name == cube::key::paused_seconds;
        if (is_time && !(std::abs(number) < 1e10)) {
            result.problems.push_back({trace::ProblemKind::ImpossibleTime, 1,
                                       fmt::format("{} s as {}, ignored", text, name)});
            continue;
        }
        result.run.seconds = name == cube::key::seconds ? number : result.run.seconds;
        result.run.paused_seconds =
            name == cube::key::paused_seconds ? number : result.run.paused_seconds;
        result.run.is_summary = name == cube::key::summary ? text == "true" : result.run.is_summary;
        result.run.is_difference |= name == cube::key::difference && text == "true";
        if (name == cube::key::patterns && text == "scalasca") {
            result.patterns = analysis::Patterns::Scalasca;
        }
        if (name.starts_with(cube::key::efficiency)) {
            figures.emplace_back(name.substr(std::string_view(cube::key::efficiency).size()),
                                 number);
        }
    }
    result.efficiency = analysis::Efficiency::of(figures);
}

void take_own_problems(const std::map<std::string, std::string>& attributes,
                       analysis::Result& result) {
    trace::Problems problems;
    for (const auto& [name, text] : attributes) {
        const std::string_view prefix = cube::key::problem;
        const auto kind = name.starts_with(prefix)
                              ? trace::problem_named(name.substr(prefix.size()))
                              : std::nullopt;
        if (kind) {
            problems.add(*kind, text.substr(text.find(' ') + 1),
                         std::strtoull(text.c_str(), nullptr, 10));
        }
    }
    for (const trace::Problem& problem : result.problems) {
        problems.add(problem.kind, problem.example, problem.count);
    }
    result.problems = problems.list();
}

}  // namespace

bool is_cube(const Path& file) {
    return lower_case(file.extension().string()) == ".cubex" || cube::is_tar(file);
}

analysis::Result read_cube(const Path& file) {
    const cube::TarReader tar(file);
    analysis::Result result;
    Profile& profile = result.profile;
    const cube::Anchor anchor = cube::read_anchor(tar, profile);
    const auto format = anchor.attributes.find(cube::key::format);
    const bool is_ours = format != anchor.attributes.end();
    if (is_ours && format->second != cube::key::format_version) {
        tar.fail(fmt::format("has format {}, which needs a newer waitscope", format->second));
    }
    for (profile::Metric& metric : profile.metrics) {
        metric.is_held = false;
    }
    Stored stored = read_metrics(tar, anchor, result);
    const bool has_idle_in_time =
        std::any_of(anchor.metrics.begin(), anchor.metrics.end(), [](const auto& metric) {
            return metric.name == "omp_idle_threads" && !metric.parent.empty();
        });
    if (has_idle_in_time && stored.contains("time"_metric) &&
        stored.contains("omp_idle_threads"_metric)) {
        stored["time"_metric] =
            profile::difference(stored["time"_metric], stored["omp_idle_threads"_metric]);
    }
    if (!is_ours && stored.contains("time"_metric)) {
        divide_time(stored, profile);
    }
    if (!is_ours && !stored.contains("bytes_coll"_metric)) {
        part_collective_bytes(stored, profile, "bytes_sent"_metric, "bytes_cout"_metric);
        part_collective_bytes(stored, profile, "bytes_rcvd"_metric, "bytes_cin"_metric);
    }
    take_own_values(stored, profile);
    if (!is_ours) {
        cube::derive_metrics(profile);
    }
    analysis::describe_run(result);
    if (is_ours) {
        take_own_facts(anchor.attributes, result);
        take_own_problems(anchor.attributes, result);
    }
    analysis::list_findings(result);
    return result;
}

}  // namespace waitscope::formats
