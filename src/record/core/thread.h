#pragma once

#include "record/core/counters.h"
#include "record/core/location.h"

namespace waitscope::record {

// What the recorder keeps for a thread of the operating system.
class Thread {
public:
    Location* location() const { return location_; }
    pid_t id() const { return id_; }  // The kernel's.
    Unwinder& unwinder() const { return *unwinder_; }
    PythonStack* python_stack() const { return python_stack_; }  // Null without Python.
    Counters* counters() const { return counters_; }

    // Gives the thread a location of its own, and starts the process's recording if need be.
    // `sequence` is that of its ThreadCreate.
    Location* begin(uint64_t sequence = unknown_sequence);
    void end(int64_t exit_status);
    // Lends the thread to a location, or with null returns it to its own. False without memory.
    bool adopt(Location* location);
    // Keeps a new thread from ever getting a location.
    void leave_out() { is_left_out_ = has_ended_ = true; }
    bool is_left_out() const { return is_left_out_; }
    // In a forked child.
    void forget() { *this = {}; }

    // Whether it is inside a call of MPI or another runtime.
    bool is_in_runtime() const;
    void catch_up();
    CpuWatch& cpu() { return cpu_; }

    // Not 0 while it may be waiting for a lock whose call will be written afterwards.
    uint64_t locking_since = 0;
    // The same for Python's GIL.
    uint64_t awaits_gil_since = 0;

    static constexpr uint64_t unknown_sequence = UINT64_MAX;
    static constexpr int64_t unknown_exit_status = INT64_MAX;

private:
    friend class Access;

    bool equip();
    bool sort_out(Location& location, uintptr_t sp, bool spares_functions);

    Location* location_ = nullptr;
    bool has_ended_ = false;
    bool is_left_out_ = false;
    Location* own_ = nullptr;
    Unwinder* unwinder_ = nullptr;
    PythonStack* python_stack_ = nullptr;
    Counters* counters_ = nullptr;
    pid_t id_ = 0;
    int timer_ = -1;
    uint32_t code_epoch_ = 0;
    CpuWatch cpu_;
    uint64_t sequence_ = unknown_sequence;
};

extern constinit thread_local Thread this_thread;

// Whether this thread may still write to a location that it had a while ago. A call that forks
// returns in the child too, where the location is gone.
[[gnu::always_inline]] inline bool is_still_ours(const Location* location) {
    return location != nullptr && this_thread.location() == location &&
           location->owner() == &this_thread;
}

// The way to the thread's location. It is empty if what is happening is not to be recorded.
class Access {
public:
    enum class If : uint8_t {
        Recorded,  // The thread has a location, and is not inside a runtime.
        Wanted,    // The same, but a thread without one gets one.
        Owned,     // It has a location, and may be inside a runtime.
        Sampled,   // As Recorded, but at any instruction: `sp` says nothing about functions.
    };

    // `sp` is the program's stack pointer.
    [[gnu::always_inline]] Access(If condition, uintptr_t sp) {
        Location* location = busy_.was_busy() ? nullptr : this_thread.location_;
        if (location != nullptr) [[likely]] {
            const Frame& frame = location->path().entered();
            // The order matters: a team's master closes a worker's frames only after it has
            // taken the location away.
            const bool is_plain = !frame.is(Frame::InRuntime) && frame.anchor - 1 >= sp - 1;
            std::atomic_thread_fence(std::memory_order_acquire);
            if (location->owner() == &this_thread) [[likely]] {
                const bool is_usual =
                    is_plain && !location->must_catch_up() && !location->path().is_full();
                const bool is_ready = is_usual || condition == If::Owned ||
                                      this_thread.sort_out(*location, sp, condition == If::Sampled);
                location_ = is_ready ? location : nullptr;
                return;
            }
        }
        if (condition == If::Wanted && !busy_.was_busy()) {
            location_ = begin_thread();
        }
    }

    explicit operator bool() const { return location_ != nullptr; }
    Location* operator->() const { return location_; }
    Location& operator*() const { return *location_; }
    Location* get() const { return location_; }

private:
    static Location* begin_thread();

    Busy busy_;
    Location* location_ = nullptr;
};

}  // namespace waitscope::record
