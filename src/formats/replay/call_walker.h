#pragma once

#include "formats/replay/scene.h"

namespace waitscope::formats {

// Turns a location's call log into calls that nest, for a sink that has
//
//     void enter(Ticks, RegionNumber, bool is_entered)   false for a call that is only seen or
//     resumed void leave(Ticks, RegionNumber)
//
// A worker's calls are drawn without the callers that it inherits from its master, and a task's
// calls on top of its thread's.
class CallWalker {
public:
    CallWalker(const Scene& scene, LocationId location);

    bool is_done() const { return is_done_; }
    // When the next step is, and the number of the event that makes it.
    trace::Ticks time() const { return time_; }
    uint64_t event() const { return event_; }

    // While the sink is told of an Enter: its call path.
    analysis::LocalPathId entered() const { return stack_.back(); }

    template <class Sink>
    [[gnu::always_inline]] void step(Sink& sink) {
        if (log_.is_done()) [[unlikely]] {
            pop_to(0, sink);
            is_done_ = true;
            return;
        }
        const analysis::CallLog::Segment segment = log_.next();
        move_to(segment, sink);
        time_ += segment.length;
        event_ += segment.events;
    }

private:
    using LocalPathId = analysis::LocalPathId;

    struct Node {
        LocalPathId parent;
        RegionNumber region;
        uint32_t depth;  // From 1, while it is on the stack. Otherwise 0.
        bool is_drawn;
        bool is_in_task;
    };

    template <class Sink>
    [[gnu::always_inline]] void move_to(const analysis::CallLog::Segment& segment, Sink& sink) {
        entering_.clear();
        LocalPathId kept = segment.path;
        for (uint32_t passed = 0;
             kept != none<LocalPathId> && (passed < segment.new_calls || nodes_[kept].depth == 0);
             ++passed) {
            if (nodes_[kept].is_drawn) {
                entering_.push_back(kept);
            }
            kept = nodes_[kept].parent;
        }
        pop_to(kept != none<LocalPathId> ? nodes_[kept].depth : depth_under(segment.path), sink);
        for (size_t left = entering_.size(); left-- > 0;) {
            push(entering_[left], left == 0 && segment.new_calls > 0, sink);
        }
        // Between a task's calls, the time belongs to none of the calls that are open below it.
        if (segment.path != none<LocalPathId> && !nodes_[segment.path].is_drawn &&
            segment.length > 0 && !stack_.empty()) [[unlikely]] {
            push(segment.path, false, sink);
            nodes_[segment.path].depth = 0;
        }
    }

    template <class Sink>
    [[gnu::always_inline]] void push(LocalPathId path, bool is_entered, Sink& sink) {
        stack_.push_back(path);
        nodes_[path].depth = static_cast<uint32_t>(stack_.size());
        sink.enter(time_, nodes_[path].region, is_entered);
    }

    template <class Sink>
    [[gnu::always_inline]] void pop_to(size_t depth, Sink& sink) {
        for (; stack_.size() > depth; stack_.pop_back()) {
            Node& node = nodes_[stack_.back()];
            node.depth = 0;
            sink.leave(time_, node.region);
        }
    }

    // How many open calls stay below a path that shares none with them.
    size_t depth_under(LocalPathId path) const;

    analysis::CallLog::Reader log_;
    IdVector<LocalPathId, Node> nodes_;
    std::vector<LocalPathId> stack_;
    std::vector<LocalPathId> entering_;  // The innermost first.
    trace::Ticks time_;
    uint64_t event_ = 0;
    bool is_done_ = false;
};

}  // namespace waitscope::formats
