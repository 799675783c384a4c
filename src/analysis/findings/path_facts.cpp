#include "analysis/findings/path_facts.h"
#include "trace/python.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;

PathRole role_by_traits(const RegionTraits& traits) {
    if (traits.kind == CallKind::Init || traits.kind == CallKind::Finalize ||
        traits.nature == Nature::Pause) {
        return PathRole::Edge;
    }
    if (is_work(traits)) {
        return PathRole::Work;
    }
    return is_mpi(traits.kind) || is_of_gloo(traits) ? PathRole::Mpi : PathRole::Runtime;
}

// In a script, a sleep or a read is as much a library's doing as all else that it calls.
bool is_helper(const trace::Region& region, const RegionTraits& traits,
               const trace::Region& owner) {
    return (traits.nature == Nature::Sampled && trace::is_of_library(region)) ||
           (traits.nature == Nature::OffCpu && is_work(traits) && trace::is_python(owner));
}

}  // namespace

PathFacts::PathFacts(const Profile& profile, std::span<const double> set_up_seconds)
    : profile_(profile) {
    for (const trace::Region& region : profile.regions) {
        traits_.add(traits_of(region));
    }
    for (const CallPathId path : profile.paths.ids()) {
        const CallPathId parent = profile.paths[path].parent;
        const bool helps =
            parent != none<CallPathId> &&
            is_helper(profile.region_of(path), traits(path), profile.region_of(owners_[parent]));
        owners_.add(helps ? owners_[parent] : path);
    }
    find_times();
    find_roles(set_up_seconds);
}

IdVector<CallPathId, double> PathFacts::by_path(const std::vector<Cell>& cells) const {
    IdVector<CallPathId, double> sums(profile_.paths.size());
    for (const Cell& cell : cells) {
        sums[cell.path] += cell.value;
    }
    return sums;
}

// A thread that loses its core while it waits loses nothing. When in a call that happened is not
// known, so as much as fits is taken to lie after the wait.
void PathFacts::find_times() {
    std::vector<Cell> waits;
    for (const profile::Metric& metric : profile_.metrics) {
        if ((metric.is_wait() || metric.name == "service_idle") && !metric.own_cells.empty()) {
            waits = profile::sum(waits, metric.own_cells);
        }
    }
    own_time_ = profile::difference(profile_.cells("time"_metric), waits);
    std::erase_if(own_time_, [](const Cell& cell) { return cell.value <= 0; });

    const auto place = [](const Cell& cell) { return std::pair(cell.location, cell.path); };
    for (Cell cell : profile::sum(profile_.cells("cpu_wait"_metric),
                                  profile_.cells("cpu_wait_in_calls"_metric))) {
        const auto own = std::ranges::lower_bound(own_time_, place(cell), {}, place);
        if (own != own_time_.end() && place(*own) == place(cell) &&
            role_by_traits(traits(cell.path)) != PathRole::Edge) {
            cell.value = std::min(cell.value, own->value);
            lost_time_.push_back(cell);
        }
    }
}

void PathFacts::find_roles(std::span<const double> set_up_seconds) {
    const IdVector<CallPathId, double> own = by_path(own_time_);
    const IdVector<CallPathId, double> lost = by_path(lost_time_);
    const IdVector<CallPathId, double> forking = by_path(profile_.cells("omp_management"_metric));
    const IdVector<CallPathId, double> on_streams = by_path(profile_.cells("device_time"_metric));
    for (const CallPathId path : profile_.paths.ids()) {
        PathRole role = on_streams[path] > 0 ? PathRole::Stream : role_by_traits(traits(path));
        // A parallel region's own time may be mostly that of waking its threads.
        role = 2 * forking[path] > own[path] ? PathRole::Runtime : role;
        roles_.add(2 * lost[path] > own[path] ? PathRole::LostCpu : role);
        is_of_set_up_.push_back(!set_up_seconds.empty() && own[path] > 0 &&
                                set_up_seconds[raw(path)] >= 0.8 * own[path]);
    }
}

}  // namespace waitscope::analysis
