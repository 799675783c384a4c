#pragma once

#include "record/core/call_path.h"
#include "record/core/failed_polls.h"
#include "record/core/location_clock.h"
#include "record/core/summary.h"

namespace waitscope::record {

class Thread;

// Decides where a location's events go. On the fast path they go straight into its event file, at
// the cost of one test of a flag. The slow path drops them during a pause, adds them up for
// --summary, ends a run of failed polls before them, or puts counter values with them.
class EventOutput {
public:
    void open(uint32_t location, LocationClock& clock);
    void close(uint32_t location, uint32_t nodes);
    EventFile& file() { return file_; }

    // The owner is the one thread that may write here. Its counters go with the events.
    Thread* owner() const { return owner_.load(std::memory_order_acquire); }
    void set_owner(Thread* thread);

    bool is_paused() const { return is_paused_; }
    void set_paused(bool is_paused);
    // Marks the start or the end of a pause in the trace.
    void write_pause(uint64_t time, bool is_paused);

    uint64_t last_event_time() const { return last_event_time_; }
    void set_last_event_time(uint64_t time) { last_event_time_ = time; }
    // A summary charges the time up to here to no call path.
    void skip_in_summary(uint64_t time) {
        if (summary_ != nullptr) {
            summary_->skip_to(time);
        }
    }
    bool is_summary() const { return summary_ != nullptr; }

    template <class Event>
    [[gnu::always_inline]] void write(uint64_t time, const Event& event,
                                      codec::Attributes attributes) {
        last_event_time_ = time;
        if (!needs_slow_path_ || prepare_event()) [[likely]] {
            file_.write(time, event, attributes);
        }
    }

    // Writes the event even during a pause or in a summary.
    template <class Event>
    void write_always(uint64_t time, const Event& event) {
        end_polls();
        file_.write(time, event);
    }

    // `caller` is the node that was running until `frame` was entered.
    [[gnu::always_inline]] void write_enter(uint64_t time, uint32_t caller, const Frame& frame,
                                            CallPath& path, codec::Attributes attributes = {}) {
        last_event_time_ = time;
        if (needs_slow_path_ && !prepare_enter(time, caller, frame.node)) [[unlikely]] {
            return;
        }
        if (uses_contexts_) {
            file_.write(time,
                        trace::CallingContextEnter{trace::CallingContextRef{frame.node},
                                                   std::max(2U, path.unwind_distance(frame.depth))},
                        attributes);
        } else {
            file_.write(time, trace::Enter{trace::RegionRef{frame.node}}, attributes);
        }
    }

    [[gnu::always_inline]] void write_leave(uint64_t time, uint32_t node, const CallPath& path) {
        last_event_time_ = time;
        if (!needs_slow_path_ || prepare_leave(time, node, path)) [[likely]] {
            write_leave_event(time, node, {});
        }
    }

    // A summary takes a typical sample to stand also for later gaps that are too short to get one.
    void write_sample(uint64_t time, uint32_t node, uint32_t depth, CallPath& path,
                      bool is_typical);

    void note_pending(const layout::Pending& pending) {
        if (!is_paused_ && summary_ == nullptr) {
            file_.note(pending);
        }
    }

    void note_lock(const void* holder) {
        if (!is_paused_ && summary_ == nullptr) {
            file_.note_lock(holder);
        }
    }

    FailedPolls& polls() { return polls_; }
    // The Enter of their call must have been written.
    void begin_polls(const FailedPolls& first) {
        polls_ = first;
        needs_slow_path_ = true;
    }

private:
    [[gnu::always_inline]] void write_leave_event(uint64_t time, uint32_t node,
                                                  codec::Attributes attributes) {
        if (uses_contexts_) {
            file_.write(time, trace::CallingContextLeave{trace::CallingContextRef{node}},
                        attributes);
        } else {
            file_.write(time, trace::Leave{trace::RegionRef{node}}, attributes);
        }
    }

    // These three are the slow path. They return whether the event is still to be written.
    bool prepare_event();
    bool prepare_enter(uint64_t time, uint32_t caller, uint32_t node);
    bool prepare_leave(uint64_t time, uint32_t node, const CallPath& path);

    void update_needs_slow_path();
    void write_counters(uint64_t time);
    void end_polls() {
        if (polls_.count > 0) {
            write_leave_of_polls();
        }
    }
    void write_leave_of_polls();

    EventFile file_;
    uint64_t last_event_time_ = 0;
    std::atomic<Thread*> owner_ = nullptr;
    bool needs_slow_path_ = false;  // Paused, summarising, merging polls or reading counters.
    bool uses_contexts_ = false;    // Calls are written as calling contexts, not as regions.
    bool is_paused_ = false;
    Summary* summary_ = nullptr;
    FailedPolls polls_;
};

}  // namespace waitscope::record
