#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>

namespace waitscope::record {

struct BusyState {
    bool is_busy = false;
    uint64_t deferred_signals = 0;  // A bit for each; they are blocked and pending.
};

extern constinit thread_local BusyState busy_state;

// Marks the thread as running the recorder's own code. Wrapped functions that it calls meanwhile
// are not recorded, and the program's signal handlers wait until the outermost Busy ends. So a
// handler that jumps, forks or exits never finds an event half written or a lock taken.
class Busy {
public:
    [[gnu::always_inline]] Busy() : was_busy_(busy_state.is_busy) { resume(); }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    [[gnu::always_inline]] ~Busy() { suspend(); }

    // These two surround a wrapped call, which may block, throw or never return.
    [[gnu::always_inline]] void suspend() const {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        busy_state.is_busy = was_busy_;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (busy_state.deferred_signals != 0 && !was_busy_) [[unlikely]] {
            deliver_deferred_signals();
        }
    }
    [[gnu::always_inline]] static void resume() {
        busy_state.is_busy = true;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }

    bool was_busy() const { return was_busy_; }

    // For a signal handler: whether it has interrupted the recorder.
    static bool is_interrupted() { return busy_state.is_busy || busy_state.deferred_signals != 0; }
    // For such a handler: has its signal delivered again when the recorder is done. Returns false
    // if the kernel has no room to queue it.
    static bool defer_signal(int number, siginfo_t* info, void* context);

private:
    [[gnu::cold]] static void deliver_deferred_signals();

    bool was_busy_;
};

}  // namespace waitscope::record
