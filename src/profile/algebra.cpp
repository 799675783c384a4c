#include "profile/algebra.h"

#include <algorithm>
#include <map>

#include "profile/metric_table.h"

namespace waitscope::profile {
namespace {

// A run that never came to a place has no shortest or longest visit there, not one of 0.
void divide_by_runs_that_visit(MetricId metric, std::span<const Profile> profiles,
                               std::vector<Cell>& totals) {
    std::map<std::pair<trace::LocationId, CallPathId>, double> runs;
    for (const Profile& profile : profiles) {
        for (const Cell& cell : profile.metrics[metric].own_cells) {
            ++runs[{cell.location, cell.path}];
        }
    }
    for (Cell& cell : totals) {
        cell.value /= runs[{cell.location, cell.path}];
    }
}

}  // namespace

Profile difference(const Profile& minuend, const Profile& subtrahend) {
    Profile result = minuend;
    for (const MetricId id : result.metrics.ids()) {
        Metric& metric = result.metrics[id];
        metric.is_held = metric.is_held && subtrahend.metrics[id].is_held;
        metric.own_cells = metric.is_held
                               ? difference(metric.own_cells, subtrahend.metrics[id].own_cells)
                               : std::vector<Cell>();
    }
    return result;
}

Profile mean(std::span<const Profile> profiles) {
    Profile result = profiles.front();
    for (const MetricId id : result.metrics.ids()) {
        Metric& metric = result.metrics[id];
        double holders = metric.is_held ? 1 : 0;
        for (const Profile& other : profiles.subspan(1)) {
            metric.own_cells = sum(metric.own_cells, other.metrics[id].own_cells);
            holders += other.metrics[id].is_held ? 1 : 0;
        }
        metric.is_held = holders > 0;
        if (metric.fold != Fold::Sum) {
            divide_by_runs_that_visit(id, profiles, metric.own_cells);
            continue;
        }
        for (Cell& cell : metric.own_cells) {
            cell.value /= std::max(holders, 1.0);
        }
    }
    return result;
}

// A parent is also held for its children's sake, so `time` must have values to count.
Profile merge(std::span<const Profile> profiles) {
    Profile result = profiles.front();
    for (const Profile& other : profiles.subspan(1)) {
        IdVector<MetricId, uint8_t> is_taken;
        for (const Metric& metric : other.metrics) {
            const bool is_summand =
                metric.parent != none<MetricId> && metric.relation == Relation::Summand;
            const bool lacks_time =
                is_taken.next_id() == "time"_metric && other.total("time"_metric) == 0;
            const bool takes =
                is_summand ? is_taken[metric.parent] != 0 : metric.is_held && !lacks_time;
            Metric& own = result.metrics[is_taken.add(takes ? 1 : 0)];
            if (takes) {
                own.own_cells = metric.own_cells;
            }
            own.is_held = metric.is_held || (own.is_held && !takes);
        }
    }
    return result;
}

Profile cut(const Profile& profile, std::span<const std::string> roots,
            std::span<const std::string> pruned) {
    struct Fate {
        CallPathId path = none<CallPathId>;
        bool is_inlined = false;
    };
    const auto is_in = [](std::span<const std::string> names, const trace::Region& region) {
        return std::any_of(names.begin(), names.end(),
                           [&](const std::string& name) { return is_named(region, name); });
    };
    Profile result = profile;
    result.paths.clear();
    std::map<std::pair<CallPathId, trace::RegionId>, CallPathId> kept;
    IdVector<CallPathId, Fate> fates;
    for (const auto& [parent, region] : profile.paths) {
        const Fate caller = parent == none<CallPathId> ? Fate{} : fates[parent];
        const bool is_inside = roots.empty() || caller.path != none<CallPathId> ||
                               is_in(roots, profile.regions[region]);
        if (caller.is_inlined || !is_inside || is_in(pruned, profile.regions[region])) {
            fates.push_back({caller.path, is_inside});
            continue;
        }
        const auto [entry, is_new] =
            kept.try_emplace({caller.path, region}, result.paths.next_id());
        fates.push_back({is_new ? result.paths.add({caller.path, region}) : entry->second});
    }
    for (const MetricId id : result.metrics.ids()) {
        Metric& metric = result.metrics[id];
        const bool is_of_calls = id == "visits"_metric || metric.fold != Fold::Sum;
        std::erase_if(metric.own_cells, [&](const Cell& cell) {
            return fates[cell.path].path == none<CallPathId> ||
                   (is_of_calls && fates[cell.path].is_inlined);
        });
        for (Cell& cell : metric.own_cells) {
            cell.path = fates[cell.path].path;
        }
        metric.own_cells = combined(std::move(metric.own_cells), metric.fold);
    }
    return result;
}

}  // namespace waitscope::profile
