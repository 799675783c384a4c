#include "record/core/sampling.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "record/core/thread.h"

namespace waitscope::record {
namespace {

// Marks the signals of our timers.
constinit char timer_mark = 0;

Registers registers_of(const ucontext_t& context) {
#if defined(__x86_64__)
    const auto value = [&](int index) {
        return static_cast<uintptr_t>(context.uc_mcontext.gregs[index]);
    };
    return {value(REG_RIP), value(REG_RSP), value(REG_RBP)};
#elif defined(__aarch64__)
    const mcontext_t& machine = context.uc_mcontext;
    return {machine.pc, machine.sp, machine.regs[processor::fp_register],
            machine.regs[processor::return_register]};
#else
    return {};
#endif
}

void on_signal(int number, siginfo_t* info, void* context) {
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &timer_mark) {
        relay_signal(number, info, context);
        return;
    }
    const int error = errno;
    const Registers at = registers_of(*static_cast<ucontext_t*>(context));
    if (!Busy::is_interrupted()) {
        if (const Access access(Access::If::Sampled, at.sp); access) {
            access->sample(at);
        }
    }

    errno = error;
}

sigset_t only_sampling_signal() {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, sampling_signal);
    return set;
}

// A coroutine's stack may have no room for a signal. The program's own handlers may get this one
// too.
constexpr size_t signal_stack_size = size_t{256} * 1024;
constinit thread_local void* signal_stack = nullptr;
// The one that is in force, which may be the program's.
constinit thread_local uintptr_t signal_stack_start = 0;
constinit thread_local size_t signal_stack_bytes = 0;

void install_signal_stack() {
    stack_t current{};
    if (::sigaltstack(nullptr, &current) == 0 && (current.ss_flags & SS_DISABLE) != 0) {
        signal_stack = PageMemory::allocate(signal_stack_size);
        const stack_t ours{signal_stack, signal_stack == nullptr ? SS_DISABLE : 0,
                           signal_stack_size};
        ::sigaltstack(&ours, nullptr);
    }
}

// If the program has replaced it, it may yet put it back, so then it stays.
void remove_signal_stack() {
    const stack_t none{nullptr, SS_DISABLE, 0};
    stack_t current{};
    ::sigaltstack(nullptr, &current);
    if (signal_stack != nullptr && current.ss_sp == signal_stack &&
        ::sigaltstack(&none, nullptr) == 0) {
        PageMemory::release(std::exchange(signal_stack, nullptr), signal_stack_size);
    }
}

}  // namespace

uint64_t sampling_period() {
    timespec tick{};
    ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return std::max<uint64_t>(1'000'000'000 / this_process.settings().sample_rate, tick.tv_nsec);
}

// With system calls, since older C libraries keep their timers in another library and on the heap.
int start_sampling() {
    if (this_process.settings().sample_rate == 0) {
        return -1;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ::pthread_once(&once, [] { share_sampling_signal(on_signal); });
    install_signal_stack();
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = sampling_signal;
    event.sigev_value.sival_ptr = &timer_mark;
    event._sigev_un._tid = static_cast<pid_t>(::syscall(SYS_gettid));
    int timer = -1;
    if (::syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported,
                                 "a thread has no samples, since it could not get a timer");
        return -1;
    }
    const auto nanoseconds = static_cast<long>(1'000'000'000 / this_process.settings().sample_rate);
    const timespec period{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    const itimerspec schedule{period, period};
    ::syscall(SYS_timer_settime, timer, 0, &schedule, nullptr);
    // Thread pools often start their threads with every signal blocked.
    const sigset_t set = only_sampling_signal();
    ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
    return timer;
}

void stop_sampling(int timer) {
    if (timer < 0) {
        return;
    }
    sigset_t pending;
    if (::sigpending(&pending) == 0 && sigismember(&pending, sampling_signal) == 1) {
        this_process.define(JournalLines().add(layout::word::note,
                                               "a thread lacks samples, since it blocked SIGURG"));
    }
    ::syscall(SYS_timer_delete, timer);
    remove_signal_stack();
}

void note_signal_stack(const stack_t& stack) {
    signal_stack_start = reinterpret_cast<uintptr_t>(stack.ss_sp);
    signal_stack_bytes = (stack.ss_flags & SS_DISABLE) != 0 ? 0 : stack.ss_size;
}

bool is_on_signal_stack(uintptr_t address) {
    return address - signal_stack_start < signal_stack_bytes;
}

SamplesHeld::SamplesHeld() {
    if (is_sampling_signal_ours_alone()) {
        const sigset_t set = only_sampling_signal();
        sigset_t before;
        ::pthread_sigmask(SIG_BLOCK, &set, &before);
        must_release_ = sigismember(&before, sampling_signal) == 0;
    }
}

SamplesHeld::~SamplesHeld() {
    if (must_release_) {
        const sigset_t set = only_sampling_signal();
        ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
    }
}

}  // namespace waitscope::record
