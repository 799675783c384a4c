#pragma once

#include "analysis/by_location.h"
#include "analysis/region_traits.h"
#include "analysis/tables/points.h"

namespace waitscope::analysis {

// A thread's call to a device's runtime.
struct DeviceCall {
    SyncPoint at;
    LocalPoint after;  // At its Leave.
    Ticks enter;
    Ticks leave;
    uint64_t id;        // Its `stack_id`, or 0.
    LocationId stream;  // Score-P may say which one the call is about.
    CallKind kind;
    bool is_nested;  // In another such call.
};

// A kernel, a copy or a fill. The gap before it counts as a call, which begins where the previous
// piece of work ends.
struct DeviceWork {
    SyncPoint at;
    LocalPoint gap;
    LocalPoint after;
    Ticks start;
    Ticks end;
    uint64_t id;     // That of its launch, or 0.
    uint64_t group;  // Of a collective, or 0.
    CallKind kind;

    SyncPoint end_point() const { return {at.location, after}; }
    // Just ahead of `at`, so that a wait inside the work comes later.
    LocalPoint beginning() const { return {at.point.call, at.point.order - 1}; }
    bool is_copy() const { return kind == CallKind::Transfer; }
};

// What the trace says that a call or a piece of work waited for.
struct DeviceLink {
    enum class Kind : uint8_t { CallAwaits, WorkAwaits, WorkIsAwaitedBy };

    Kind kind;
    uint32_t index;  // In the location's calls or work.
    uint64_t other;  // A `stack_id`.
};

struct DeviceTables {
    explicit DeviceTables(const Partition& partition)
        : calls(partition), work(partition), links(partition) {}

    Table<DeviceCall> calls;  // In order of their Enters.
    Table<DeviceWork> work;   // In order.
    Table<DeviceLink> links;
};

using CallRef = RowRef<DeviceCall>;
using WorkRef = RowRef<DeviceWork>;

// How the rows of DeviceTables belong together. Of several pieces of work, the one that ended last
// is named.
struct Launches {
    struct OfWork {
        CallRef launch;
        WorkRef awaited;  // As far as the trace says.
    };

    struct OfCall {
        WorkRef launched;
        WorkRef awaited;  // As far as the trace says.
    };

    explicit Launches(const Partition& partition)
        : of_work(partition), of_calls(partition), by_start(partition) {}

    Table<OfWork> of_work;    // A row for each piece of work.
    Table<OfCall> of_calls;   // A row for each call.
    Table<WorkRef> by_start;  // All work of a process, at its first location.

    const OfWork& of(WorkRef work) const { return of_work[work->at.location][work.index()]; }
    const OfCall& of(CallRef call) const { return of_calls[call->at.location][call.index()]; }
};

}  // namespace waitscope::analysis
