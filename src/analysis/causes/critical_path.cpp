#include "analysis/causes/critical_path.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace waitscope::analysis {
namespace {

constexpr uint32_t no_world = UINT32_MAX;

// Where a world's path might end.
struct PathEnd {
    uint32_t world;
    bool finalizes;
    Ticks time;
    SyncPoint at;
};

std::vector<PathEnd> possible_ends(const Partition& partition, const Locations& locations,
                                   const Calls& calls, const Table<DeviceWork>& work) {
    constexpr LocalPoint very_end{none<CallId>, UINT32_MAX};
    std::vector<PathEnd> ends;
    for (const LocationId id : partition.locations()) {
        const trace::Location& location = partition.definitions().locations[id];
        const uint32_t world =
            partition.definitions().processes[location.process].world.value_or(no_world);
        const CallId finalize = locations[id].working.to;
        if (finalize != none<CallId>) {
            ends.push_back({world,
                            true,
                            calls[id][finalize].enter,
                            {id, {finalize, locations[id].finalize_order}}});
        } else if (location.thread == 0 && partition.is_thread(id) && !calls[id].paths.empty()) {
            ends.push_back({world, false, locations[id].last_time, {id, very_end}});
        } else if (!work[id].empty() && partition.finds_all()) {
            ends.push_back({world, false, work[id].back().end, work[id].back().end_point()});
        }
    }
    return partition.exchange().join(ends);
}

// Each world's path ends where its last rank enters MPI_Finalize. Without that, as in a killed run,
// it ends with the process that ends last, or with work that a profile has followed for longer.
std::vector<SyncPoint> latest_ends(const std::vector<PathEnd>& candidates) {
    std::map<uint32_t, PathEnd> latest;
    for (const PathEnd& end : candidates) {
        PathEnd& best = latest.try_emplace(end.world, end).first->second;
        best = std::tie(end.finalizes, end.time) > std::tie(best.finalizes, best.time) ? end : best;
    }
    std::vector<SyncPoint> ends;
    for (const auto& [world, end] : latest) {
        if (world != no_world || latest.size() == 1) {
            ends.push_back(end.at);
        }
    }
    return ends;
}

// The walk on one location. Nothing is walked twice, so it ends even if the clocks make a cycle of
// it.
class LocationWalk {
public:
    // Where the path comes from.
    struct Source {
        SyncPoint at{none<LocationId>, {}};
        Ticks moment = Dependency::at_checkpoint;
    };

    LocationWalk(const PathLocation& rows, const Column<Dependency>& dependencies,
                 Column<CriticalSegment>& segments)
        : rows_(rows),
          dependencies_(dependencies),
          segments_(segments),
          waits_left_(static_cast<uint32_t>(rows.waits.size())),
          dependencies_left_(dependencies.size()) {}

    // Adds the segment that ends at `end`.
    Source step_back(LocalPoint end) {
        const Wait* wait = last_wait_before(end);
        const Dependency* origin = last_origin_before(end);
        CriticalSegment segment{{none<CallId>, std::min(end.call, walked_from_)}};
        Source source;
        if (wait != nullptr && (origin == nullptr || wait->point.order > origin->point.order)) {
            segment.calls.from = wait->point.call;
            segment.end_wait = waits_left_;
            while (waits_left_ > 0 && rows_.waits[waits_left_ - 1].point.call == wait->point.call) {
                --waits_left_;
            }
            segment.first_wait = waits_left_;
            source = {wait->cause};
        } else if (origin != nullptr) {
            segment.calls.from = origin->point.call;
            --dependencies_left_;
            source = {origin->cause, origin->moment};
        } else if (!std::exchange(has_begun_, true)) {
            source = beginning();
        }
        walked_from_ = std::min(segment.calls.from, segment.calls.to);
        segments_.push_back(segment);
        return source;
    }

    // Adds the part of a call that lies before the moment.
    void walk_back_to(CallId call, Ticks moment) {
        if (call < walked_from_) {
            segments_.push_back({.calls = {call, walked_from_}, .until = moment});
        }
    }

private:
    // What a location does in the middle of a loop of polls has not waited for the loop's end.
    bool holds_up(const Wait& wait, LocalPoint end) const {
        if (wait.point.order >= end.order) {
            return false;
        }
        const std::optional<Ticks> until = rows_.polling_end(wait);
        return !until || *until <= rows_.checkpoint_time(end.call);
    }

    const Wait* last_wait_before(LocalPoint end) {
        while (waits_left_ > 0 && !holds_up(rows_.waits[waits_left_ - 1], end)) {
            --waits_left_;
        }
        return waits_left_ > 0 ? &rows_.waits[waits_left_ - 1] : nullptr;
    }

    const Dependency* last_origin_before(LocalPoint end) {
        for (; dependencies_left_ > 0; --dependencies_left_) {
            const Dependency& last = dependencies_[dependencies_left_ - 1];
            if (last.kind == Dependency::Kind::Origin && last.point.order < end.order) {
                return &last;
            }
        }
        return nullptr;
    }

    Source beginning() const {
        for (auto row = dependencies_.begin(); row != dependencies_.end() && row->point.order == 0;
             ++row) {
            if (row->kind == Dependency::Kind::Beginning) {
                return {row->cause, row->moment};
            }
        }
        return {};
    }

    const PathLocation rows_;
    const Column<Dependency>& dependencies_;
    Column<CriticalSegment>& segments_;
    uint32_t waits_left_;
    size_t dependencies_left_;
    CallId walked_from_ = none<CallId>;
    bool has_begun_ = false;
};

// Follows the path while it stays in the partition, and returns where it goes on. A source with a
// moment never lies in another process.
SyncPoint follow(IdRange<LocationId> own, std::vector<LocationWalk>& walks, SyncPoint end) {
    while (own.contains(end.location)) {
        const LocationWalk::Source source = walks[own.offset(end.location)].step_back(end.point);
        end = source.at;
        if (source.moment != Dependency::at_checkpoint) {
            walks[own.offset(end.location)].walk_back_to(end.point.call, source.moment);
        }
    }
    return end;
}

}  // namespace

Table<CriticalSegment> find_critical_path(const Partition& partition, const Locations& locations,
                                          const Calls& calls, const Table<DeviceWork>& work,
                                          const WaitTables& waits) {
    Table<CriticalSegment> segments(partition);
    if (partition.is_summary()) {
        return segments;
    }
    const IdRange<LocationId> own = partition.locations();
    std::vector<LocationWalk> walks;
    walks.reserve(own.size());
    for (const LocationId location : own) {
        walks.emplace_back(PathLocation(location, locations, calls, waits),
                           waits.dependencies[location], segments[location]);
    }
    for (std::vector<SyncPoint> ends =
             latest_ends(possible_ends(partition, locations, calls, work));
         !ends.empty();) {
        std::vector<SyncPoint> elsewhere;
        for (const SyncPoint& end : ends) {
            if (!own.contains(end.location)) {
                continue;
            }
            if (const SyncPoint next = follow(own, walks, end); next.location != none<LocationId>) {
                elsewhere.push_back(next);
            }
        }
        ends = partition.exchange().join(elsewhere);
    }
    return segments;
}

}  // namespace waitscope::analysis
