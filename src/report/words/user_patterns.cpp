#include "report/words/user_patterns.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

// "1.2 s in solve <- main, on ranks 0-3": the call path that has most, and who has a notable share.
std::string largest_place(const analysis::Result& result, profile::MetricId metric) {
    const std::vector<profile::Cell> cells = result.profile.cells(metric);
    std::map<profile::CallPathId, double> by_path;
    for (const profile::Cell& cell : cells) {
        by_path[cell.path] += cell.value;
    }
    if (by_path.empty()) {
        return "";
    }
    const auto [path, seconds] =
        *std::ranges::max_element(by_path, {}, [](const auto& entry) { return entry.second; });
    double most = 0;
    for (const profile::Cell& cell : cells) {
        most = cell.path == path ? std::max(most, cell.value) : most;
    }
    std::vector<trace::LocationId> locations;
    for (const profile::Cell& cell : cells) {
        if (cell.path == path && cell.value >= 0.2 * most) {
            locations.push_back(cell.location);
        }
    }
    return fmt::format("{}, {} on {}", path_phrase(result.profile, path, item_columns),
                       duration_phrase(seconds), rank_ranges(result.ranks_of(locations)));
}

}  // namespace

FindingWords words_for(const analysis::Result& result, const analysis::UserPattern& pattern) {
    const profile::Metric& metric = result.profile.metrics[pattern.metric];
    const double seconds = result.profile.total(pattern.metric);
    FindingWords words;
    words.headline = metric.title == metric.name
                         ? metric.name
                         : fmt::format("{} ({})", metric.title, metric.name);
    if (pattern.instances == 0) {
        words.headline += metric.is_held ? ": none" : ": not known";
        return words;
    }
    const double all_time = result.all_time();
    words.headline += fmt::format(
        ": {}{}, {}", duration_phrase(seconds),
        all_time > 0 ? fmt::format(" ({} of all time)", percent_phrase(seconds / all_time)) : "",
        counted(pattern.instances, "time"));
    words.waits_in = largest_place(result, pattern.metric);
    if (pattern.delay_metric != none<profile::MetricId>) {
        words.because = largest_place(result, pattern.delay_metric);
    }
    words.advice = metric.advice.text();
    return words;
}

}  // namespace waitscope::report
