#pragma once

#include "analysis/records.h"

// What the scan keeps of a thread's calls to a device's runtime, and of a stream's work.

namespace waitscope::analysis {

struct DeviceCall {
    Place place;
    Point after;  // At its Leave.
    Ticks enter;
    Ticks leave;
    uint64_t id;        // Its `stack_id`, or 0.
    LocationId stream;  // Score-P may say which one the call is about.
    CallKind kind;
    bool is_nested;  // In another such call.
};

// A kernel, a copy or a fill. The gap before it is a call too, whose cut is the previous one's end.
struct DeviceWork {
    Place place;
    Point gap;
    Point after;
    Ticks start;
    Ticks end;
    uint64_t id;     // That of its launch, or 0.
    uint64_t group;  // Of a collective, or 0.
    CallKind kind;

    // Matching sets these.
    const DeviceCall* launch = nullptr;
    const DeviceWork* held_by = nullptr;  // Work of another stream that it had to wait for.

    Place end_place() const { return {place.location, after}; }
    // Just ahead of `place`, so that a wait inside the work comes later.
    Point beginning() const { return {place.point.call, place.point.order - 1}; }
    bool is_copy() const { return kind == CallKind::Transfer; }
};

// What the trace says that a call or a piece of work waited for.
struct DeviceLink {
    enum class Kind : uint8_t { CallAwaits, WorkAwaits, WorkIsAwaitedBy };

    Kind kind;
    uint32_t index;  // In the location's calls or work.
    uint64_t other;  // A `stack_id`.
};

struct DeviceActivity {
    std::vector<DeviceCall> calls;  // In order of their Enters.
    std::vector<DeviceWork> work;   // In order.
    std::vector<DeviceLink> links;
};

}  // namespace waitscope::analysis
