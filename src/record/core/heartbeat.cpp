#include "record/core/heartbeat.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <mutex>

#include "record/core/beat.h"
#include "record/core/signal_actions.h"
#include "record/core/thread.h"
#include "record/system/descriptor.h"
#include "record/system/memory_reader.h"
#include "record/system/next.h"
#include "record/system/spin_lock.h"

namespace waitscope::record::heartbeat {
namespace {

// The C library also puts the program's thread-local variables there.
constexpr size_t stack_size = size_t{2} << 20;
constexpr size_t needed_stack = size_t{128} << 10;

struct State {
    SpinLock lock;
    std::atomic<bool> is_running = false;
    std::atomic<uint32_t> must_stop = 0;
    std::atomic<uint32_t> recorded_threads = 0;
    std::atomic<uint64_t> next_attempt = 0;  // In monotonic nanoseconds.
    std::atomic<pid_t> id = 0;
    pthread_t handle{};
};

constinit State state;
constinit void* stack = nullptr;
constinit bool is_ruled_out = false;

// Returns false if it is to stop.
bool sleep_until_next_beat() {
    const timespec pause{0, Beat::pause};
    ::syscall(SYS_futex, &state.must_stop, FUTEX_WAIT_PRIVATE, 0, &pause);
    return state.must_stop == 0;
}

void* run(void* /*unused*/) {
    Busy::resume();  // For good: nothing that this thread calls is recorded.
    state.id = static_cast<pid_t>(::syscall(SYS_gettid));
    if (static_cast<char*>(__builtin_frame_address(0)) < static_cast<char*>(stack) + needed_stack) {
        return nullptr;
    }
    ::prctl(PR_SET_NAME, "waitscope");
    MemoryReader::reads_other_threads = true;
    // Most processes that live for less than one beat then cost no more than the thread.
    if (sleep_until_next_beat()) {
        Beat beat(use_own_descriptors());
        do {
            beat.take(state.must_stop);
        } while (sleep_until_next_beat());
        beat.take_last();
    }
    return nullptr;
}

// It blocks all signals, so that none that is meant for the program comes to it.
bool create_thread() {
    static constinit Next<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> create{
        "pthread_create"};
    stack = stack != nullptr ? stack : PageMemory::allocate(stack_size);
    if (stack == nullptr) {
        return false;
    }
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstack(&attributes, stack, stack_size);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = create(&state.handle, &attributes, run, nullptr);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ::pthread_attr_destroy(&attributes);
    return error == 0;
}

// Not all handlers block their signal, but no stack can be followed through one.
[[gnu::noinline]] bool has_plain_stack() {
    return this_thread.location() != nullptr &&
           this_thread.unwinder().unwind(caller(), UINTPTR_MAX).is_whole;
}

void ask_to_stop() {
    state.must_stop = 1;
    ::syscall(SYS_futex, &state.must_stop, FUTEX_WAKE_PRIVATE, 1);
}

bool is_lacking() {
    return !state.is_running.load(std::memory_order_relaxed) && !is_ruled_out &&
           this_process.settings().has_heartbeat != 0 && this_process.is_recording() &&
           state.recorded_threads > 0;
}

}  // namespace

// ThreadSanitizer ends a process that starts a thread after a fork.
void prepare() {
    is_ruled_out = loaded_definition("__tsan_init") != nullptr;
}

void start() {
    if (is_lacking() && this_process.is_this_process()) {
        const Unnoticed unnoticed;
        const std::lock_guard guard(state.lock);
        if (!state.is_running) {
            state.must_stop = 0;
            state.is_running = create_thread();
            is_ruled_out = !state.is_running;
        }
    }
}

// Finding out is slow, so after a refusal it waits for a while.
void start_if_safe() {
    if (is_lacking() && nanoseconds_of(CLOCK_MONOTONIC_COARSE) >= state.next_attempt) {
        const Unnoticed unnoticed;
        if (may_be_in_signal_handler() || !has_plain_stack()) {
            state.next_attempt = nanoseconds_of(CLOCK_MONOTONIC_COARSE) + Beat::pause;
        } else {
            start();
        }
    }
}

void stop() {
    static constinit Next<int(pthread_t, void**)> join{"pthread_join"};
    if (!state.is_running || busy_state.is_busy || !this_process.is_this_process()) {
        return;
    }
    const Unnoticed unnoticed;
    const std::lock_guard guard(state.lock);
    if (state.is_running) {
        ask_to_stop();
        join(state.handle, nullptr);
        constexpr int most_yields = 10'000;  // A debugger may keep the thread from vanishing.
        for (int yields = 0; yields < most_yields &&
                             ::syscall(SYS_tgkill, this_process.id(), state.id.load(), 0) == 0;
             ++yields) {
            ::sched_yield();
        }
        state.is_running = false;
    }
}

void add_thread() {
    ++state.recorded_threads;
}

// After a fork, a thread may end that was counted only in the parent.
void remove_thread() {
    if (state.recorded_threads > 0 && --state.recorded_threads == 0) {
        ask_to_stop();  // A thread that has ended inside the recorder cannot wait for it.
        stop();
    }
}

void forget() {
    new (&state) State;
}

}  // namespace waitscope::record::heartbeat
