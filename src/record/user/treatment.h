#pragma once

#include "record/core/thread.h"

// Instrumented functions and users' regions are recorded unless a filter or throttling says not to.
namespace waitscope::record {

// Returns the flags of the call's frame.
uint8_t treat_unusual_call(Location& location, CallTree::Node& node, Region region,
                           uintptr_t address);
// When a call with the flag Probed ends.
void weigh_probe(Location& location, uint64_t time);

// A call that is left out costs no reading of the clock.
[[gnu::always_inline]] inline Frame& enter_treated(Location& location, Region region,
                                                   uintptr_t address) {
    constexpr uint16_t calls_per_probe = 1024;
    if (location.path().entered().is(Frame::Prunes)) [[unlikely]] {
        return location.enter_silently(region, address, Frame::Prunes);
    }
    CallTree::Node& node = location.node_for(region, address);
    uint8_t flags = 0;
    if (node.treatment != CallTree::Treatment::Record || ++node.calls % calls_per_probe == 0) {
        flags = treat_unusual_call(location, node, region, address);
        if ((flags & Frame::Silent) != 0) {
            return location.enter_silently(region, address, flags);
        }
    }
    const uint32_t number = node.number;
    const uint64_t time = location.now();
    location.check_for_off_cpu_time(time);
    Frame& frame = location.enter(time, number, region, address, flags);
    frame.function = time;
    return frame;
}

[[gnu::always_inline]] inline void leave_treated(Location& location, uint32_t index) {
    const Frame& frame = location.path()[index];
    const bool is_innermost = index == location.path().entered_index();
    if (frame.is(Frame::Silent) && is_innermost) {
        location.leave_silently();
        return;
    }
    const uint64_t time = location.now();
    if (frame.is(Frame::Probed) && is_innermost) [[unlikely]] {
        weigh_probe(location, time);
    }
    location.leave_through(time, index);
}

// The innermost such frame, unless a runtime or another kind of region lies in between; or 0.
inline uint32_t find_entered(const CallPath& path, Region region, uintptr_t address) {
    for (uint32_t index = path.entered_index(); index > 0; index = path[index].outer) {
        const Frame& frame = path[index];
        if (frame.address == address && frame.region == region) {
            return index;
        }
        if (frame.region != Region::Instrumented && frame.region != Region::Named &&
            frame.region != Region::OmpLoop) {
            break;
        }
    }
    return 0;
}

}  // namespace waitscope::record
