#pragma once

#include "record/core/call_path.h"
#include "record/core/summary.h"

namespace waitscope::record {

class Crew;
class Thread;

// A location's place in the innermost OpenMP team that it is in.
struct Seat {
    Crew* crew = nullptr;
    trace::CommRef team{};
    uint32_t index = 0;
    uint32_t task = 0;  // The generation of the task that it runs; 0 for the implicit one.
    uint32_t doacross_loops = 0;  // In this parallel region so far, and the depth of the last one.
    uint32_t doacross_depth = 0;
    uint32_t cancellable_barriers = 0;  // How many it has entered in this parallel region.
};

// One row of the trace. A Pthread has its own. An OpenMP worker's belongs to its place in the team,
// whichever thread the runtime puts there, so that a team's members never change.
class Location {
public:
    // Null without memory. The files are made when it is first adopted.
    static Location* create();
    void close();

    uint32_t number() const { return number_; }
    const CallPath& path() const { return path_; }
    Thread* owner() const { return owner_.load(std::memory_order_acquire); }
    void hand_to(Thread* thread);

    // Never earlier than the last time that it gave, even if the thread has changed cores.
    uint64_t now() {
        const uint64_t time = this_process.clock().now();
        latest_ = time > latest_ ? time : latest_;
        return latest_;
    }

    template <class Event>
    [[gnu::always_inline]] void write(uint64_t time, const Event& event,
                                      codec::Attributes attributes = {}) {
        check_for_absence(time);
        last_event_ = time;
        if (!has_detour_ || take_detour()) [[likely]] {
            file_.write(time, event, attributes);
        }
    }

    // For the beginning and the end of a thread, which are written also while it is paused.
    template <class Event>
    void write_always(uint64_t time, const Event& event) {
        check_for_absence(time);
        end_polls();
        file_.write(time, event);
    }

    void note(const layout::Pending& pending) {
        if (!is_paused_ && summary_ == nullptr) {
            file_.note(pending);
        }
    }

    // Unique in the process, and short for its first thread.
    uint64_t new_request_id() { return (uint64_t{number_} << 40) | ++requests_; }

    // Makes the program's stack the context of the next `enter`. The time since the last event was
    // the program's, and is checked for time off the CPU.
    [[gnu::always_inline]] void arrive(uint64_t time, const Registers& from) {
        if (takes_stacks_) {
            take_stack(time, from);
        } else {
            arrive(time);
        }
    }

    [[gnu::always_inline]] void arrive(uint64_t time) {
        path_.drop_stack();
        check_for_absence(time);
    }

    // Comes before every event, so that the sample for time off the CPU does too.
    [[gnu::always_inline]] void check_for_absence(uint64_t time) {
        if (time - last_event_ > longest_quiet_) [[unlikely]] {
            write_absence(time);
        }
    }

    void drop_stack() { path_.drop_stack(); }

    bool knows(Region region, uintptr_t address) const {
        return tree_.has({path_.top().node, region, address});
    }

    CallTree::Node& node_of(const Frame& frame) {
        return tree_.node({(&frame)[-1].node, frame.region, frame.address}, frame.address, file_);
    }

    [[gnu::always_inline]] CallTree::Node& node_for(Region region, uintptr_t address) {
        return tree_.node({path_.top().node, region, address}, address, file_);
    }

    [[gnu::always_inline]] Frame& enter(uint64_t time, uint32_t node, Region region,
                                        uintptr_t address, uint8_t flags,
                                        codec::Attributes attributes = {}) {
        const uint32_t current = path_.top().node;
        Frame& frame = path_.enter(node, region, address, flags);
        write_enter(time, current, frame, attributes);
        return frame;
    }

    [[gnu::always_inline]] Frame& enter(uint64_t time, Region region, uintptr_t address = 0,
                                        uint8_t flags = 0, codec::Attributes attributes = {}) {
        const uint32_t node = tree_.number({path_.top().node, region, address}, address, file_);
        return enter(time, node, region, address, flags, attributes);
    }

    // For a region that goes on after its caller has returned from the recorder: the stack's
    // boundary of the function in which the last `arrive` found the program.
    uintptr_t callers_boundary() const {
        return takes_stacks_ ? callers_boundary_ : path_.entered().boundary;
    }

    Frame& enter_silently(Region region, uintptr_t address, uint8_t flags) {
        return path_.enter_silently(region, address, flags);
    }

    // Leaves the frame that was entered last.
    [[gnu::always_inline]] void leave(uint64_t time) {
        const Frame& frame = path_.entered();
        if (!frame.is(Frame::Silent)) {
            check_for_absence(time);
            write_leave(time, frame.node);
        }
        path_.leave();
    }

    void leave_silently() { path_.leave(); }

    // Leaves the frame at `index`, if it is still there, and those that were never left within it.
    [[gnu::always_inline]] void leave_through(uint64_t time, uint32_t index) {
        while (path_.entered_index() >= index && path_.entered_index() > 0) {
            leave(time);
        }
    }

    // Leaves what was entered within the innermost such region.
    void leave_to(uint64_t time, Region region) {
        while (path_.entered().region != region && path_.entered_index() > 0) {
            leave(time);
        }
    }

    // A task's calls start from a root of their own. Leaving that root ends the task.
    Frame& enter_root(uintptr_t key);
    void leave_root();

    // A test or probe that found nothing. Those that follow each other closely become one call.
    void add_failed_poll(Region region, uint64_t start, uint64_t end, const Registers& from);
    // The earliest time that a call which began at `time` may still be given.
    uint64_t not_before_last_event(uint64_t time) const { return std::max(time, last_event_); }
    // The time since the last event was not the program's.
    void skip_to(uint64_t time);

    void sample(const Registers& at);

    bool is_paused() const { return is_paused_; }
    void set_paused(uint64_t time, bool is_paused);
    // A worker has no events between regions, and so needs none to mark a pause.
    void follow_masters_pause(bool is_paused) {
        is_paused_ = is_paused;
        update_detour();
    }
    // Whether `catch_up` has anything to do.
    bool is_behind() const { return epoch_ != this_process.epoch() || latest_ >= next_look_; }
    void catch_up();

    Seat seat;
    Crew* crews = nullptr;  // Those that it leads, the outermost first.
    uint32_t tasks_run = 0;
    uint32_t nested_tasks = 0;
    FlatMap<uintptr_t, uint64_t, PageMemory> limited_calls;  // For a filter's limits, by function.

private:
    struct Polls {
        uint64_t count = 0;
        uint64_t start = 0;
        uint64_t end = 0;
        uint32_t node = 0;
        Region region{};
    };

    [[gnu::always_inline]] void write_enter(uint64_t time, uint32_t current, const Frame& frame,
                                            codec::Attributes attributes = {}) {
        last_event_ = time;
        if (has_detour_ && !prepare_enter(time, current, frame.node)) [[unlikely]] {
            return;
        }
        if (uses_contexts_) {
            file_.write(
                time,
                trace::CallingContextEnter{trace::CallingContextRef{frame.node},
                                           std::max(2U, path_.unwind_distance(frame.depth))},
                attributes);
        } else {
            file_.write(time, trace::Enter{trace::RegionRef{frame.node}}, attributes);
        }
    }

    [[gnu::always_inline]] void write_leave(uint64_t time, uint32_t node) {
        last_event_ = time;
        if (!has_detour_ || prepare_leave(time, node)) [[likely]] {
            write_leave_event(time, node, {});
        }
    }

    [[gnu::always_inline]] void write_leave_event(uint64_t time, uint32_t node,
                                                  codec::Attributes attributes) {
        if (uses_contexts_) {
            file_.write(time, trace::CallingContextLeave{trace::CallingContextRef{node}},
                        attributes);
        } else {
            file_.write(time, trace::Leave{trace::RegionRef{node}}, attributes);
        }
    }

    // These three say whether the event is to be written.
    bool take_detour();
    bool prepare_enter(uint64_t time, uint32_t current, uint32_t node);
    bool prepare_leave(uint64_t time, uint32_t node);
    void update_detour();

    void open();
    void take_stack(uint64_t time, const Registers& from);
    void write_sample(uint64_t time, uint32_t node, uint32_t depth, bool is_typical);
    void write_absence(uint64_t time);
    void write_counters(uint64_t time);
    void end_polls();
    bool is_between_polls(uint64_t time) const;
    bool is_outside_window();
    void report_missed_border() const;

    EventFile file_;
    uint64_t latest_ = 0;
    uint64_t last_event_ = 0;
    uint64_t longest_quiet_ = UINT64_MAX;  // Between two events, on a thread that is running.
    uint64_t next_look_ = UINT64_MAX;      // At the window.
    uint64_t next_border_ = UINT64_MAX;    // In Unix nanoseconds.
    uint64_t requests_ = 0;
    uintptr_t callers_boundary_ = 0;
    std::atomic<Thread*> owner_ = nullptr;
    uint32_t epoch_ = 0;
    uint32_t code_epoch_ = 0;
    uint32_t number_ = 0;
    bool has_detour_ = false;  // Events need more than being written.
    bool uses_contexts_ = false;
    bool takes_stacks_ = false;
    bool is_paused_ = false;
    bool was_opened_ = false;
    Polls polls_;
    Summary* summary_ = nullptr;
    CallTree tree_;
    CallPath path_;
};

}  // namespace waitscope::record
