#include "record/system/busy.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>

namespace waitscope::record {

constinit thread_local BusyState busy_state;

namespace {

// The kernel's own sets of signals are words.
void change_mask(int how, uint64_t signals) {
    ::syscall(SYS_rt_sigprocmask, how, &signals, nullptr, sizeof(signals));
}

}  // namespace

bool Busy::defer_signal(int number, siginfo_t* info, void* context) {
    const int error = errno;
    const uint64_t bit = uint64_t{1} << (number - 1);
    change_mask(SIG_BLOCK, bit);  // A handler with SA_NODEFER has not blocked it.
    const bool is_queued =
        ::syscall(SYS_rt_tgsigqueueinfo, ::getpid(), ::syscall(SYS_gettid), number, info) == 0;
    if (is_queued) {
        sigaddset(&static_cast<ucontext_t*>(context)->uc_sigmask, number);
        __atomic_fetch_or(&busy_state.deferred_signals, bit, __ATOMIC_RELAXED);
    }
    errno = error;
    return is_queued;
}

void Busy::deliver_deferred_signals() {
    change_mask(SIG_UNBLOCK,
                __atomic_exchange_n(&busy_state.deferred_signals, 0, __ATOMIC_RELAXED));
}

}  // namespace waitscope::record
