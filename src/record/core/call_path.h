#pragma once

#include <algorithm>

#include "record/core/call_tree.h"
#include "record/core/python_stack.h"
#include "record/stack/unwinder.h"

namespace waitscope::record {

// A call that an adapter has entered, or a frame that was found on the stack between two such.
struct alignas(64) Frame {
    enum Flag : uint8_t {
        InRuntime = 1,  // What happens inside it is not the program's doing.
        Silent = 2,     // It has no events.
        Prunes = 4,     // Nor have the instrumented functions that it calls.
        Probed = 8,     // Its length tells whether to throttle.
        InVain = 16,    // It has only slept, or has not got what it asked for.
    };

    uintptr_t address;
    uintptr_t function;  // Where that starts. An entered frame has a note of its adapter here.
    uintptr_t boundary;  // Frames that lie under this on the stack are its callees.
    uintptr_t anchor;    // If not 0, it has ended once the stack pointer is above this.
    uint32_t node;
    Region region;
    uint32_t depth;  // Of the node.
    uint32_t outer;  // The entered frame before it.
    uint8_t flags;

    bool is(Flag flag) const { return (flags & flag) != 0; }
};

inline Region region_of(const StackFrame& frame) {
    return (frame.address & python_address::mark) != 0 ? Region::Python : Region::Unwound;
}

// A location's current calling context. The frames above the last entered one are those of the
// latest stack, and are kept to spare the next one its look-ups.
class CallPath {
public:
    CallPath() {
        frames_[0] = {0, 0, UINTPTR_MAX, 0, layout::no_node, Region::Unwound, 0, 0, Frame::Silent};
    }

    const Frame& top() const { return frames_[top_]; }
    const Frame& entered() const { return frames_[entered_]; }
    void mark_as_in_vain() { frames_[entered_].flags |= Frame::InVain; }
    const Frame& operator[](uint32_t index) const { return frames_[index]; }
    uint32_t entered_index() const { return entered_; }
    bool is_full() const { return top_ >= capacity - 1024; }

    Frame& enter(uint32_t node, Region region, uintptr_t address, uint8_t flags) {
        const uint32_t depth = top().depth + 1;
        Frame& frame = frames_[++top_] = {address, 0,     entered().boundary, 0,    node,
                                          region,  depth, entered_,           flags};
        entered_ = top_;
        return frame;
    }

    Frame& enter_silently(Region region, uintptr_t address, uint8_t flags) {
        Frame& frame = enter(top().node, region, address, flags | Frame::Silent);
        --frame.depth;
        return frame;
    }

    void leave() {
        cut_to(entered_ - 1);
        entered_ = entered().outer;
    }

    void drop_stack() {
        if (top_ != entered_) {
            cut_to(entered_);
        }
    }

    // Drops the frames that `stack` lacks. One whose function is the same, at another address,
    // stays until `follow`.
    void keep_common(const Stack& stack);
    void follow(const Stack& stack, CallTree& tree, EventFile& file);

    // For an event at `depth`, as OTF2 defines it: the frames that are new since the last, and one.
    uint32_t unwind_distance(uint32_t depth) {
        return depth - std::min(depth, std::exchange(known_depth_, depth)) + 1;
    }
    void set_known_depth(uint32_t depth) { known_depth_ = depth; }

private:
    static constexpr uint32_t capacity = 12 * 1024;

    void cut_to(uint32_t index) {
        top_ = index;
        known_depth_ = std::min(known_depth_, top().depth);
    }

    void push(Region region, StackFrame frame, CallTree& tree, EventFile& file);

    uint32_t top_ = 0;
    uint32_t entered_ = 0;
    uint32_t known_depth_ = 0;  // How much of the path the last event had.
    uint32_t common_ = 0;       // The index of the last frame that `keep_common` found unchanged.
    uint32_t uncommon_ = 0;     // And how many frames of the stack lie within that.
    Frame frames_[capacity];
};

inline void CallPath::keep_common(const Stack& stack) {
    uint32_t next = entered_ + 1;
    size_t left = stack.frames.size();
    const bool was_whole = next > top_ || frames_[next].region != Region::UnknownCallers;
    if (was_whole == stack.is_whole) {
        next += stack.is_whole ? 0 : 1;
        for (; left > 0 && next <= top_ && frames_[next].address == stack.frames[left - 1].address;
             --left) {
            ++next;
        }
    }
    const bool has_moved_on = was_whole == stack.is_whole && left > 0 && next <= top_ &&
                              frames_[next].function == stack.frames[left - 1].function;
    common_ = next - 1;
    uncommon_ = static_cast<uint32_t>(left);
    cut_to(has_moved_on ? next : common_);
}

inline void CallPath::follow(const Stack& stack, CallTree& tree, EventFile& file) {
    top_ = common_;
    if (!stack.is_whole && top_ == entered_) {
        push(Region::UnknownCallers, {}, tree, file);
    }
    for (size_t index = uncommon_; index-- > 0;) {
        push(region_of(stack.frames[index]), stack.frames[index], tree, file);
    }
}

inline void CallPath::push(Region region, StackFrame frame, CallTree& tree, EventFile& file) {
    const uint32_t node = tree.number({top().node, region, frame.address}, frame.function, file);
    const uint32_t depth = top().depth + 1;
    frames_[++top_] = {frame.address, frame.function, 0, 0, node, region, depth, entered_, 0};
}

}  // namespace waitscope::record
