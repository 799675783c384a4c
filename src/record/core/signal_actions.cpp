#include "record/core/signal_actions.h"

#include <algorithm>
#include <mutex>

#include "record/core/process.h"
#include "record/system/next.h"
#include "record/system/spin_lock.h"

namespace waitscope::record {
namespace {

constinit Next<int(int, const SignalAction*, SignalAction*)> next_sigaction{"sigaction"};

constinit SpinLock actions_lock;
constinit std::atomic<bool> is_relaying = false;
constinit std::atomic<bool> has_handled_request_to_end = false;
constinit std::atomic<SignalHandler*> sampling_handler = nullptr;
// What the program has set, for each signal that the kernel gives to a handler of ours.
constinit SignalAction programs_actions[NSIG] = {};

bool has_handler(const SignalAction& action) {
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool is_ours(const SignalAction& action) {
    return has_handler(action) &&
           (action.sa_sigaction == relay_signal || action.sa_sigaction == sampling_handler);
}

bool is_shared_with_sampling(int number) {
    return number == sampling_signal && sampling_handler != nullptr;
}

// A fault would only come again if it were held back.
bool can_be_deferred(int number) {
    constexpr int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    return number > 0 && number < NSIG &&
           std::find(std::begin(faults), std::end(faults), number) == std::end(faults);
}

// What the kernel gets in place of the program's action.
SignalAction substitute_for(int number, SignalAction action) {
    if (is_shared_with_sampling(number)) {
        const int restarts = has_handler(action) ? action.sa_flags & SA_RESTART : SA_RESTART;
        action.sa_sigaction = sampling_handler;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | restarts;
        sigfillset(&action.sa_mask);
    } else if (has_handler(action)) {
        action.sa_sigaction = relay_signal;
        action.sa_flags |= SA_SIGINFO;
    }
    return action;
}

// The reverse. The kernel's copy has what siginterrupt and the C library have added.
SignalAction as_program_set_it(int number, SignalAction actual, const SignalAction& programs) {
    if (!is_ours(actual)) {
        return actual;
    }
    if (is_shared_with_sampling(number)) {
        return programs;
    }
    actual.sa_sigaction = programs.sa_sigaction;
    actual.sa_flags = (actual.sa_flags & ~SA_SIGINFO) | (programs.sa_flags & SA_SIGINFO);
    return actual;
}

// The lock must be held. A program may hand our own handler back, if it has asked the kernel.
int install(int number, const SignalAction& action, SignalAction* actual_before) {
    const SignalAction substitute = substitute_for(number, action);
    if (is_ours(substitute) && !is_ours(action)) {
        programs_actions[number] = action;
    }
    return next_sigaction(number, &substitute, actual_before);
}

void take_over(int number) {
    SignalAction action{};
    if (next_sigaction(number, nullptr, &action) == 0 &&
        (has_handler(action) || is_shared_with_sampling(number))) {
        install(number, action, nullptr);
    }
}

// A child of vfork resets its handlers before it calls exec, and must not change its parent's
// table.
bool must_substitute(int number) {
    return (is_relaying || is_shared_with_sampling(number)) && can_be_deferred(number) &&
           this_process.is_this_process();
}

// The kernel has taken a one-time handler away, though the program's has not run yet.
void restore_one_time_relay(int number) {
    const SignalAction& action = programs_actions[number];
    if ((action.sa_flags & SA_RESETHAND) != 0) {
        const SignalAction substitute = substitute_for(number, action);
        next_sigaction(number, &substitute, nullptr);
    }
}

}  // namespace

// A handler that takes only the number ignores the other arguments.
void relay_signal(int number, siginfo_t* info, void* context) {
    SignalAction action{};
    action.sa_sigaction = __atomic_load_n(&programs_actions[number].sa_sigaction, __ATOMIC_RELAXED);
    if (!has_handler(action)) {
        return;
    }
    if (Busy::is_interrupted() && Busy::defer_signal(number, info, context)) {
        restore_one_time_relay(number);
        return;
    }
    if (number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGXCPU) {
        has_handled_request_to_end = true;
    }
    action.sa_sigaction(number, info, context);
}

// A handler's own signal is blocked while it runs.
bool may_be_in_signal_handler() {
    sigset_t blocked;
    ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (int signal = 1; signal < NSIG; ++signal) {
        struct sigaction action {};
        if (sigismember(&blocked, signal) == 1 && ::sigaction(signal, nullptr, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
            return true;
        }
    }
    return false;
}

bool was_asked_to_end() {
    return has_handled_request_to_end;
}

void relay_programs_signals() {
    const Unnoticed unnoticed;
    const std::lock_guard guard(actions_lock);
    is_relaying = true;
    for (int number = 1; number < NSIG; ++number) {
        if (can_be_deferred(number)) {
            take_over(number);
        }
    }
}

void share_sampling_signal(SignalHandler* handler) {
    const Unnoticed unnoticed;
    const std::lock_guard guard(actions_lock);
    sampling_handler = handler;
    take_over(sampling_signal);
}

bool is_sampling_signal_ours_alone() {
    return sampling_handler != nullptr && !has_handler(programs_actions[sampling_signal]);
}

int change_action(int number, const SignalAction* action, SignalAction* old) {
    if (!can_be_deferred(number)) {
        return next_sigaction(number, action, old);
    }
    const SignalAction wanted = action != nullptr ? *action : SignalAction{};
    SignalAction programs_before = programs_actions[number];
    SignalAction actual_before{};
    int result = 0;
    if (const Busy busy; action != nullptr && must_substitute(number)) {
        const std::lock_guard guard(actions_lock);
        programs_before = programs_actions[number];
        result = install(number, wanted, &actual_before);
    } else {
        result = next_sigaction(number, action, &actual_before);
    }
    if (result == 0 && old != nullptr) {
        *old = as_program_set_it(number, actual_before, programs_before);
    }
    return result;
}

// The C library's own function is called, since it knows what flags its variant implies.
sighandler_t change_handler(SetHandler* set, int number, sighandler_t handler) {
    SignalAction before{};
    if (must_substitute(number) && is_shared_with_sampling(number) && handler != SIG_ERR) {
        SignalAction action{};
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        change_action(number, &action, &before);
        return before.sa_handler;
    }
    const auto set_and_translate = [&] {
        before.sa_handler = set(number, handler);
        const bool was_ours = can_be_deferred(number) && is_ours(before);
        return was_ours ? programs_actions[number].sa_handler : before.sa_handler;
    };
    if (!must_substitute(number)) {
        return set_and_translate();
    }
    const Busy busy;
    const std::lock_guard guard(actions_lock);
    const sighandler_t old = set_and_translate();
    const Unnoticed unnoticed;
    take_over(number);
    return old;
}

void unlock_signal_actions() {
    actions_lock.unlock();
}

}  // namespace waitscope::record
