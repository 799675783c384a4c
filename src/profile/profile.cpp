#include "profile/profile.h"

#include <cassert>
#include <tuple>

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

bool comes_before(const Cell& a, const Cell& b) {
    return std::tie(a.location, a.path) < std::tie(b.location, b.path);
}

std::vector<Cell> sum(const std::vector<Cell>& left, const std::vector<Cell>& right) {
    std::vector<Cell> result;
    result.reserve(left.size() + right.size());
    auto next = right.begin();
    for (Cell cell : left) {
        while (next != right.end() && comes_before(*next, cell)) {
            result.push_back(*next++);
        }
        if (next != right.end() && !comes_before(cell, *next)) {
            cell.value += (next++)->value;
        }
        result.push_back(cell);
    }
    result.insert(result.end(), next, right.end());
    return result;
}

bool is_summand_of(const Metric& metric, MetricId parent) {
    return metric.parent == parent && metric.relation == Relation::Summand;
}

}  // namespace

Profile::Profile() {
    for (const MetricSpec& spec : table::metrics) {
        const std::optional<MetricId> parent = find_metric(spec.parent);
        assert(parent || spec.parent.empty());
        metrics.add({std::string(spec.name), symbol_of(spec.unit), parent.value_or(none<MetricId>),
                     spec.relation});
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

double Profile::total(MetricId metric) const {
    double result = 0;
    for (const Cell& cell : metrics[metric].own_cells) {
        result += cell.value;
    }
    for (const MetricId child : metrics.ids()) {
        if (is_summand_of(metrics[child], metric)) {
            result += total(child);
        }
    }
    return result;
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
