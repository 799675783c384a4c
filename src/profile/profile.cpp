#include "profile/profile.h"

#include <cassert>

#include "base/error.h"
#include "base/text.h"
#include "profile/metric_table.h"

namespace waitscope::profile {
namespace {

std::string symbol_of(Unit unit) {
    switch (unit) {
    case Unit::Seconds:
        return "s";
    case Unit::Bytes:
        return "bytes";
    default:
        return "count";
    }
}

bool is_summand_of(const Metric& metric, MetricId parent) {
    return metric.parent == parent && metric.relation == Relation::Summand;
}

}  // namespace

Profile::Profile() {
    for (const MetricSpec& spec : table::metrics) {
        const std::optional<MetricId> parent = find_metric(spec.parent);
        assert(parent || spec.parent.empty());
        add_metric({.name = std::string(spec.name),
                    .unit = symbol_of(spec.unit),
                    .parent = parent.value_or(none<MetricId>),
                    .relation = spec.relation,
                    .explanation = std::string(spec.explanation),
                    .title = std::string(spec.title),
                    .advice = {std::string(spec.advice.balancing), std::string(spec.advice.other)},
                    .sketch = std::string(spec.sketch)});
    }
}

std::vector<Cell> Profile::cells(MetricId metric) const {
    std::vector<Cell> result = metrics[metric].own_cells;
    for (const MetricId child : metrics.ids()) {
        if (is_summand_of(metrics[child], metric)) {
            result = sum(result, cells(child));
        }
    }
    return result;
}

IdVector<trace::LocationId, double> Profile::by_location(
    std::initializer_list<MetricId> summands) const {
    IdVector<trace::LocationId, double> sums(locations.size());
    for (const MetricId metric : summands) {
        for (const Cell& cell : cells(metric)) {
            sums[cell.location] += cell.value;
        }
    }
    return sums;
}

double Profile::total(MetricId metric) const {
    double result = 0;
    for (const Cell& cell : metrics[metric].own_cells) {
        const bool is_first = &cell == metrics[metric].own_cells.data();
        result = is_first ? cell.value : fold_values(metrics[metric].fold, result, cell.value);
    }
    for (const MetricId child : metrics.ids()) {
        if (is_summand_of(metrics[child], metric)) {
            result += total(child);
        }
    }
    return result;
}

void Profile::mark_as_held(MetricId metric) {
    for (; metric != none<MetricId>; metric = metrics[metric].parent) {
        metrics[metric].is_held = true;
    }
}

MetricId Profile::add_metric(Metric metric) {
    assert(metric.parent == none<MetricId> || metrics.ids().contains(metric.parent));
    if (metrics.next_id() == none<MetricId>) {
        throw Error("there are more than " + with_separators(metrics.size()) +
                    " metrics, which is waitscope's limit");
    }
    metric.title = metric.title.empty() ? metric.name : metric.title;
    return metrics.add(std::move(metric));
}

std::vector<std::string_view> Profile::names_of(CallPathId path) const {
    std::vector<std::string_view> names;
    for (; path != none<CallPathId>; path = paths[path].parent) {
        names.emplace_back(region_of(path).name);
    }
    return {names.rbegin(), names.rend()};
}

bool is_named(const trace::Region& region, std::string_view name) {
    return region.name.starts_with(name) &&
           (region.name.size() == name.size() || region.name[name.size()] == '(');
}

std::optional<MetricId> Profile::find_metric(std::string_view name) const {
    for (const MetricId metric : metrics.ids()) {
        if (metrics[metric].name == name) {
            return metric;
        }
    }
    return std::nullopt;
}

}  // namespace waitscope::profile
