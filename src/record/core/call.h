#pragma once

#include "record/core/thread.h"

namespace waitscope::record {

// Records a call of a wrapped function, inside which nothing else is recorded. The clock is read
// twice: events that are written before the real function runs share the Enter's time, and those
// after it the Leave's.
class RuntimeCall {
public:
    [[gnu::always_inline]] RuntimeCall(Location& location, Region region, const Registers& from,
                                       codec::Attributes attributes = {})
        : location_(location) {
        const Busy busy;
        time_ = location.now();
        enter(region, from, attributes);
    }

    // For a call that began at `start` and has returned.
    [[gnu::always_inline]] RuntimeCall(Location& location, Region region, const Registers& from,
                                       uint64_t start, uint64_t end)
        : location_(location) {
        const Busy busy;
        time_ = location.not_before_last_event(start);
        enter(region, from);
        time_ = end;
    }

    RuntimeCall(const RuntimeCall&) = delete;
    RuntimeCall& operator=(const RuntimeCall&) = delete;

    [[gnu::always_inline]] ~RuntimeCall() {
        const Busy busy;
        if (is_current()) [[likely]] {
            location_.leave_through(location_.not_before_last_event(time_), index_);
        }
    }

    template <class Function, class... Arguments>
    [[gnu::always_inline]] auto run(Function&& function, Arguments... arguments) {
        const Stopwatch stopwatch{*this};
        return function(arguments...);
    }

    template <class Event>
    [[gnu::always_inline]] void write(const Event& event, codec::Attributes attributes = {}) const {
        if (is_current()) [[likely]] {
            location_.write(time_, event, attributes);
        }
    }

    uint64_t time() const { return time_; }

private:
    struct Stopwatch {
        [[gnu::always_inline]] ~Stopwatch() {
            if (call.is_current()) [[likely]] {
                call.time_ = call.location_.now();
            }
        }

        RuntimeCall& call;
    };

    // A call that forks returns in the child too, where its location is gone.
    bool is_current() const { return this_thread.location() == &location_; }

    [[gnu::always_inline]] void enter(Region region, const Registers& from,
                                      codec::Attributes attributes = {}) {
        location_.arrive(time_, from);
        Frame& frame = location_.enter(time_, region, 0, Frame::InRuntime, attributes);
        frame.anchor = from.sp;
        frame.function = from.pc;
        index_ = location_.path().entered_index();
    }

    Location& location_;
    uint64_t time_;
    uint32_t index_;
};

// The location, if a call from there is the program's own and is to be recorded.
[[gnu::always_inline]] inline Location* location_for_users_call(const Registers& from) {
    const Access access(Access::If::Recorded, from.sp);
    return access && makes_users_calls(this_thread.unwinder().kind_at(from.pc)) ? access.get()
                                                                                : nullptr;
}

}  // namespace waitscope::record
