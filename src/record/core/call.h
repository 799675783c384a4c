#pragma once

#include "record/core/thread.h"
#include "record/stack/python_interpreter.h"

namespace waitscope::record {

// Records a call of a wrapped function, inside which nothing else is recorded. The clock is read
// twice: events that are written before the real function runs share the Enter's time, and those
// after it the Leave's. The thread is Busy throughout, except within `run`.
class RuntimeCall {
public:
    [[gnu::always_inline]] RuntimeCall(Location& location, Region region, const Registers& from,
                                       codec::Attributes attributes = {})
        : location_(location) {
        time_ = location.now();
        enter(region, from, attributes);
    }

    // For a call that began at `start` and has returned.
    [[gnu::always_inline]] RuntimeCall(Location& location, Region region, const Registers& from,
                                       uint64_t start, uint64_t end)
        : location_(location) {
        time_ = location.not_before_last_event(start);
        enter(region, from);
        time_ = end;
    }

    RuntimeCall(const RuntimeCall&) = delete;
    RuntimeCall& operator=(const RuntimeCall&) = delete;

    [[gnu::always_inline]] ~RuntimeCall() {
        if (is_current()) [[likely]] {
            location_.leave_through(location_.not_before_last_event(time_), index_);
        }
    }

    template <class Function, class... Arguments>
    [[gnu::always_inline]] auto run(Function&& function, Arguments... arguments) {
        const Stopwatch stopwatch{*this};
        busy_.suspend();
        return function(arguments...);
    }

    // Calls write_events(location), unless the call has returned in a forked child.
    template <class WriteEvents>
    [[gnu::always_inline]] void with_location(WriteEvents&& write_events) const {
        if (is_current()) [[likely]] {
            write_events(location_);
        }
    }

    template <class Event>
    [[gnu::always_inline]] void write(const Event& event, codec::Attributes attributes = {}) const {
        if (is_current()) [[likely]] {
            location_.write(time_, event, attributes);
        }
    }

    // The call has only slept, or has not got what it asked for. So it is no progress.
    void mark_as_in_vain() const {
        with_location([](Location& location) { location.mark_as_in_vain(); });
    }

    uint64_t time() const { return time_; }

private:
    struct Stopwatch {
        [[gnu::always_inline]] ~Stopwatch() {
            Busy::resume();
            if (call.is_current()) [[likely]] {
                call.time_ = call.location_.now();
            }
        }

        RuntimeCall& call;
    };

    bool is_current() const { return is_still_ours(&location_); }

    [[gnu::always_inline]] void enter(Region region, const Registers& from,
                                      codec::Attributes attributes = {}) {
        location_.arrive(time_, from);
        Frame& frame = location_.enter(time_, region, 0, Frame::InRuntime, attributes);
        frame.anchor = from.sp;
        frame.function = from.pc;
        index_ = location_.path().entered_index();
    }

    Busy busy_;
    Location& location_;
    uint64_t time_;
    uint32_t index_;
};

// A call whose events depend on its result, and so are written only when it has returned.
class DeferredCall {
public:
    [[gnu::always_inline]] DeferredCall(Location& location, Region region, const Registers& from)
        : location_(location), region_(region), from_(from) {
        Frame& guard = location.enter_silently(region, 0, Frame::InRuntime);
        guard.anchor = from.sp;
        guard.function = from.pc;
        index_ = location.path().entered_index();
        start_ = location.now();
    }

    template <class Function, class... Arguments>
    [[gnu::always_inline]] auto run(Function&& function, Arguments... arguments) {
        busy_.suspend();
        const auto result = function(arguments...);
        Busy::resume();
        if (is_still_ours(&location_)) [[likely]] {
            end_ = location_.now();
            location_.leave_through(end_, index_);
        }
        return result;
    }

    // Writes the call, with what write_events(time) adds to it.
    template <class WriteEvents>
    [[gnu::always_inline]] void write(WriteEvents&& write_events) const {
        if (is_still_ours(&location_)) [[likely]] {
            const RuntimeCall call(location_, region_, from_, start_, end_);
            write_events(end_);
        }
    }

    [[gnu::always_inline]] void write_as_failed_poll() const {
        if (is_still_ours(&location_)) [[likely]] {
            location_.add_failed_poll(region_, start_, end_, from_);
        }
    }

private:
    Busy busy_;
    Location& location_;
    Region region_;
    Registers from_;
    uint32_t index_;
    uint64_t start_;
    uint64_t end_ = 0;
};

// The parallel regions inside PyTorch or a BLAS are nothing that a script's author can change.
inline bool is_in_python_package(uintptr_t code) {
    if (python.layout == nullptr) {
        return false;
    }
    const Busy busy;
    if (this_thread.location() != nullptr) {
        return this_thread.unwinder().kind_at(code) == ModuleKind::Pool;
    }
    const std::optional<Module> module = module_at(code);
    return module && module->kind() == ModuleKind::Pool;
}

// The location, if a call from there is the program's own and is to be recorded.
[[gnu::always_inline]] inline Location* location_for_users_call(const Registers& from) {
    const Access access(Access::If::Recorded, from.sp);
    return access && makes_users_calls(this_thread.unwinder().kind_at(from.pc)) ? access.get()
                                                                                : nullptr;
}

}  // namespace waitscope::record
