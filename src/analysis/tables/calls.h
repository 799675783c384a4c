#pragma once

#include "analysis/by_location.h"
#include "analysis/path_tree.h"
#include "analysis/tables/call_log.h"
#include "analysis/tables/time_log.h"

namespace waitscope::analysis {

// The calling context from which more than half of a call path's time was called, if there is one.
// It is found in one pass by Boyer and Moore's majority vote.
struct MainCallSite {
    trace::ContextId context = none<trace::ContextId>;
    Ticks lead = 0;

    [[gnu::always_inline]] void add(trace::ContextId other, Ticks time) {
        lead += other == context ? time : -time;
        if (lead < 0) [[unlikely]] {
            *this = {other, -lead};
        }
    }
};

// A call path of one location.
struct LocalPath {
    LocalPathId parent;
    RegionKey region;
    RegionTraits traits;
    bool is_threaded = false;  // In a parallel region, a task or a Pthread.
    bool holds_records = false;
    Ticks time = 0;         // Exclusive.
    Ticks time_logged = 0;  // The part of it that is in the time log.
    uint64_t visits = 0;
    uint64_t sightings = 0;  // The visits that were only found on a stack, and have no Enter.
    MainCallSite site{};
};

// A visit to a region that the user has marked.
struct Annotation {
    Ticks enter;
    Ticks leave;
    LocalPathId path;
};

// A call that holds a synchronisation point. The time log has a checkpoint at its Enter.
struct Call {
    Ticks enter;
    Ticks leave;
    LocalPathId path;
    uint32_t checkpoint;
};

// The calls of one location.
struct CallTable {
    explicit CallTable(store::Store& store)
        : synchronising(store), time_log(store), call_log(store) {}

    IdVector<LocalPathId, LocalPath> paths;
    IdVector<LocalPathId, CallPathId> global_paths;  // Set once all locations are scanned.
    Column<Call, CallId> synchronising;
    // The exclusive time of each call path between one checkpoint and the next. With this, the
    // profile of any interval can be had without reading the events again.
    TimeLog time_log;
    CallLog call_log;  // Empty unless the options ask for a timeline.

    Clip clip;

    bool is_left_out(CallId id) const {
        return clip.is_set() && clip.leaves_out(synchronising[id].enter, synchronising[id].leave);
    }
    const Call& operator[](CallId call) const { return synchronising[call]; }
    const Call& at(LocalPoint point) const { return synchronising[point.call]; }
    CallPathId path_of(LocalPoint point) const { return global_paths[at(point).path]; }
    const RegionTraits& traits_of(LocalPoint point) const { return paths[at(point).path].traits; }

    // Whether a call only marks a moment within the call before it.
    bool is_instant_in_previous(CallId id) const {
        const Call& call = synchronising[id];
        const Call& previous = synchronising.row(raw(id) - 1);
        return call.enter == call.leave && call.path == previous.path &&
               previous.enter < previous.leave && call.leave <= previous.leave;
    }

    // Calls visit(local path, ticks) for the time log's entries in the interval.
    template <class Visit>
    [[gnu::always_inline]] void for_each_time(CallInterval interval, Visit&& visit) const {
        time_log.for_each(
            interval.from == none<CallId> ? 0 : synchronising[interval.from].checkpoint,
            interval.to == none<CallId> ? time_log.size() : synchronising[interval.to].checkpoint,
            [&](uint32_t path, Ticks time) { visit(LocalPathId{path}, time); });
    }
};

struct Calls : ByLocation<CallTable> {
    using ByLocation::ByLocation;

    CallTree tree;  // The call paths of all locations, the same on all partitions.

    const Call& at(const SyncPoint& point) const { return (*this)[point.location].at(point.point); }
    const RegionTraits& traits_of(const SyncPoint& point) const {
        return (*this)[point.location].traits_of(point.point);
    }
};

}  // namespace waitscope::analysis
