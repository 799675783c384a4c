#pragma once

#include "record/core/cpu_watch.h"
#include "record/core/event_output.h"

namespace waitscope::record {

// Follows a location's call path as adapters enter and leave regions, and writes the events for it.
// This is the hot path: it takes no lock and allocates nothing, and its parts are held by value.
class CallRecorder {
public:
    const CallPath& path() const { return path_; }

    uint64_t now() { return clock_.now(); }
    // The earliest time that a call which began at `time` may still be given.
    uint64_t not_before_last_event(uint64_t time) const {
        return std::max(time, output_.last_event_time());
    }
    // Leaves the time since the last event out, as not the program's.
    void skip_to(uint64_t time);

    // Writes an event that neither enters nor leaves a region.
    template <class Event>
    [[gnu::always_inline]] void write(uint64_t time, const Event& event,
                                      codec::Attributes attributes = {}) {
        check_for_off_cpu_time(time);
        output_.write(time, event, attributes);
    }

    // Writes the beginning or the end of a thread, which the trace needs even during a pause.
    template <class Event>
    void write_always(uint64_t time, const Event& event) {
        check_for_off_cpu_time(time);
        output_.write_always(time, event);
    }

    // Notes what the call that is about to block waits for, in case it never returns.
    void note_pending(const layout::Pending& pending) { output_.note_pending(pending); }

    void note_lock(const void* holder) { output_.note_lock(holder); }
    // The call that was entered last is no progress.
    void mark_as_in_vain() { path_.mark_as_in_vain(); }
    layout::Position& position() { return output_.file().position(); }

    // An adapter calls this when the program calls it, before `enter`. The program's stack at
    // `from` gives the callers of the region that is entered next.
    [[gnu::always_inline]] void arrive(uint64_t time, const Registers& from) {
        if (takes_stacks_) {
            take_stack(time, from);
        } else {
            arrive(time);
        }
    }

    // The same without a stack: the region that was entered last is the caller.
    [[gnu::always_inline]] void arrive(uint64_t time) {
        path_.drop_stack();
        check_for_off_cpu_time(time);
    }

    // Forgets the callers that the last `arrive` or sample found on the stack.
    void drop_stack() { path_.drop_stack(); }

    // The stack boundary of the function in which the last `arrive` found the program. A region
    // needs it if it goes on after the adapter has returned, as a worksharing loop does.
    uintptr_t callers_boundary() const {
        return takes_stacks_ ? callers_boundary_ : path_.entered().boundary;
    }

    // Whether the call tree has a node for this callee of the current call path.
    bool has_node_for(Region region, uintptr_t address) const {
        return tree_.has({path_.top().node, region, address});
    }

    // That node, which is made if it is new.
    [[gnu::always_inline]] CallTree::Node& node_for(Region region, uintptr_t address) {
        return tree_.node({path_.top().node, region, address}, address, output_.file());
    }

    // The node of a frame of the current call path.
    CallTree::Node& node_of(const Frame& frame) {
        return tree_.node({(&frame)[-1].node, frame.region, frame.address}, frame.address,
                          output_.file());
    }

    [[gnu::always_inline]] Frame& enter(uint64_t time, uint32_t node, Region region,
                                        uintptr_t address, uint8_t flags,
                                        codec::Attributes attributes = {}) {
        const uint32_t caller = path_.top().node;
        Frame& frame = path_.enter(node, region, address, flags);
        output_.write_enter(time, caller, frame, path_, attributes);
        move_to(node, time);
        return frame;
    }

    [[gnu::always_inline]] Frame& enter(uint64_t time, Region region, uintptr_t address = 0,
                                        uint8_t flags = 0, codec::Attributes attributes = {}) {
        const uint32_t node =
            tree_.number({path_.top().node, region, address}, address, output_.file());
        return enter(time, node, region, address, flags, attributes);
    }

    // Leaves the frame that was entered last.
    [[gnu::always_inline]] void leave(uint64_t time) {
        const Frame& frame = path_.entered();
        if (!frame.is(Frame::Silent)) {
            check_for_off_cpu_time(time);
            output_.write_leave(time, frame.node, path_);
            (frame.is(Frame::InVain) ? position().polled_at : position().progressed_at) = time;
        }
        path_.leave();
        position().node = path_.top().node;
    }

    // Leaves the frame at `index`, if it is still there, and those that were never left within it.
    [[gnu::always_inline]] void leave_through(uint64_t time, uint32_t index) {
        while (path_.entered_index() >= index && path_.entered_index() > 0) {
            leave(time);
        }
    }

    // Leaves the frames within the innermost frame of this region.
    void leave_to(uint64_t time, Region region) {
        while (path_.entered().region != region && path_.entered_index() > 0) {
            leave(time);
        }
    }

    // A silent frame is on the call path, but has no events and no node of its own.
    Frame& enter_silently(Region region, uintptr_t address, uint8_t flags) {
        return path_.enter_silently(region, address, flags);
    }
    void leave_silently() { path_.leave(); }

    // An OpenMP task's call paths start from a root of their own, whatever the task interrupts.
    Frame& enter_task_root(uintptr_t key);
    void leave_task_root();

    // Records a test or probe that found nothing. See FailedPolls.
    void add_failed_poll(Region region, uint64_t start, uint64_t end, const Registers& from);

    // The sampling signal's handler calls this with the registers that it interrupted.
    void sample(const Registers& at);

    // Writes down the time since the last event in which the thread did not run, if there was any.
    // This must come before each event.
    [[gnu::always_inline]] void check_for_off_cpu_time(uint64_t time) {
        if (time - output_.last_event_time() > longest_unchecked_gap_) [[unlikely]] {
            write_off_cpu_time(time);
        }
    }

    bool is_paused() const { return output_.is_paused(); }
    void set_paused(uint64_t time, bool is_paused);
    // Only an OpenMP worker between two parallel regions may pause without any events.
    void set_paused_silently(bool is_paused);

protected:
    void open(uint32_t location);
    void close(uint32_t location) { output_.close(location, tree_.size()); }
    // Code has been unloaded, so an address may no longer mean what it did.
    void forget_addresses();

    EventOutput& output() { return output_; }
    const EventOutput& output() const { return output_; }
    LocationClock& clock() { return clock_; }
    const LocationClock& clock() const { return clock_; }

private:
    // In nanoseconds. A check takes a system call, so short gaps are checked only while other
    // threads are seen to take the core.
    static constexpr uint64_t unchecked_when_quiet = 1'000'000;
    static constexpr uint64_t unchecked_when_contended = 20'000;

    [[gnu::always_inline]] void move_to(uint32_t node, uint64_t time) {
        layout::Position& place = position();
        place.node = node;
        place.since = time;
    }

    void take_stack(uint64_t time, const Registers& from);
    bool add_python_frames(Stack& stack, bool is_interrupted) const;
    void write_off_cpu_time(uint64_t time);
    void write_pseudo_sample(Region region, uint64_t ticks);
    void choose_unchecked_gap(uint64_t time, const CpuWatch::Use& use, uint64_t unplaced);
    void drop_off_cpu_time(uint64_t gap);
    void write_leaves_of_open_frames(uint64_t time);
    void write_enters_of_open_frames(uint64_t time);

    EventOutput output_;  // As the first member it shares our address, which saves a register.
    LocationClock clock_;
    uint64_t longest_unchecked_gap_ = UINT64_MAX;  // Between two events.
    uintptr_t callers_boundary_ = 0;
    bool takes_stacks_ = false;
    CallTree tree_;
    CallPath path_;

    uint32_t location_ = 0;
    uint64_t sampling_period_ = 0;
    uint64_t contended_until_ = 0;
    uint64_t runnable_in_next_gap_ = 0;
    CoreWatch cores_;
};

}  // namespace waitscope::record
