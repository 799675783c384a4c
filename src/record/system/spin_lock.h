#pragma once

#include <sched.h>

#include <atomic>

namespace waitscope::record {

// For the few tables that threads share. The recorder wraps the Pthread locks, and cannot use them.
// Its holder must be Busy, or a signal handler could jump away with it.
class SpinLock {
public:
    void lock() {
        while (!try_lock()) {
            sched_yield();
        }
    }
    bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }
    void unlock() { locked_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> locked_ = false;
};

}  // namespace waitscope::record
