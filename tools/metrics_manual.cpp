// Prints docs/metrics.md.

#include <fmt/core.h>

#include <string>

#include "profile/metric_table.h"
#include "profile/profile.h"

namespace {

using waitscope::profile::MetricSpec;
namespace table = waitscope::profile::table;

constexpr std::string_view introduction = R"(# Metrics

<!-- Made by `./dev docs` from src/profile/metric_table.h. -->

A metric has a value for each call path on each location. Values leave out callees and include
sub-metrics. Names are Scalasca's wherever it has the metric. [Analysis](analysis.md) has the rules.

## Patterns

In the drawings time runs to the right, `=` is work and `.` is waiting.
)";

void print_pattern(const MetricSpec& metric) {
    fmt::print("\n### {}: `{}`\n\n{}", metric.title, metric.name, metric.explanation);
    if (metric.relation == waitscope::profile::Relation::NewWait) {
        fmt::print(" Not found with `--patterns scalasca`.");
    }
    fmt::print("\n\n```\n{}\n```\n\nTry {}.\n", metric.sketch,
               waitscope::profile::Advice{std::string(metric.advice.balancing),
                                          std::string(metric.advice.other)}
                   .text());
}

void print_subtree(const MetricSpec& metric, size_t depth) {
    fmt::print("{}- `{}`: {}\n", std::string(2 * depth, ' '), metric.name, metric.explanation);
    for (const MetricSpec& child : table::metrics) {
        if (child.parent == metric.name) {
            print_subtree(child, depth + 1);
        }
    }
}

}  // namespace

int main() {
    fmt::print("{}", introduction);
    for (const MetricSpec& metric : table::metrics) {
        if (!metric.sketch.empty()) {
            print_pattern(metric);
        }
    }
    fmt::print("\n## The metric tree\n");
    for (const MetricSpec& metric : table::metrics) {
        if (metric.parent.empty()) {
            fmt::print("\n");
            print_subtree(metric, 0);
        }
    }
}
