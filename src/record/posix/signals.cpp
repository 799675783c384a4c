// The program's calls about signals.
//
// A sample may be pending on a thread that has blocked all signals. It must not be handed to the
// program, nor end a wait for which the program lets signals in.

#include <array>
#include <tuple>

#include "record/core/sampling.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using SignalFunction = Next<Word(WAITSCOPE_WORDS_6(Word))>;
using SignalArguments = std::array<Word, 6>;

enum class SetIs : uint8_t { Awaited, Blocked };

Word call_without_samples(SignalFunction& next, SignalArguments words, size_t set_index,
                          SetIs role) {
    const auto* given = pointer_in<const sigset_t>(words[set_index]);
    if (!is_sampling_signal_ours_alone()) {
        return std::apply(next, words);
    }
    const SamplesHeld held;
    sigset_t set;
    // A program that waits for little else may really mean this signal.
    if (given != nullptr && (role == SetIs::Blocked || sigismember(given, SIGTERM) == 1)) {
        set = *given;
        (role == SetIs::Blocked ? sigaddset : sigdelset)(&set, sampling_signal);
        words[set_index] = reinterpret_cast<Word>(&set);
    }
    return std::apply(next, words);
}

}  // namespace

#define WAITSCOPE_SIGNAL_WRAPPER(name, set_index, role)                                   \
    WAITSCOPE_WRAPPER(name, 6) {                                                          \
        static constinit SignalFunction next{#name};                                      \
        return call_without_samples(next, {WAITSCOPE_WORDS_6()}, set_index, SetIs::role); \
    }

WAITSCOPE_SIGNAL_WRAPPER(sigwait, 0, Awaited)
WAITSCOPE_SIGNAL_WRAPPER(sigwaitinfo, 0, Awaited)
WAITSCOPE_SIGNAL_WRAPPER(sigtimedwait, 0, Awaited)
WAITSCOPE_SIGNAL_WRAPPER(signalfd, 1, Awaited)
WAITSCOPE_SIGNAL_WRAPPER(sigsuspend, 0, Blocked)
WAITSCOPE_SIGNAL_WRAPPER(ppoll, 3, Blocked)
WAITSCOPE_SIGNAL_WRAPPER(pselect, 5, Blocked)
WAITSCOPE_SIGNAL_WRAPPER(epoll_pwait, 4, Blocked)

// A stack that is too small for a sample does not replace ours, which serves the program as well.
WAITSCOPE_WRAPPER(sigaltstack, 2) {
    static constinit Next<int(const stack_t*, stack_t*)> next{"sigaltstack"};
    constexpr size_t enough = size_t{16} * 1024;
    const auto* given = pointer_in<const stack_t>(a);
    stack_t current{};
    const bool keeps_current = given != nullptr && given->ss_flags == 0 &&
                               given->ss_size < enough && is_sampling_signal_ours_alone() &&
                               next(nullptr, &current) == 0 &&
                               (current.ss_flags & SS_DISABLE) == 0 && current.ss_size >= enough;
    const int result = next(keeps_current ? nullptr : given, pointer_in<stack_t>(b));
    if (result == 0 && given != nullptr && next(nullptr, &current) == 0) {
        note_signal_stack(current);
    }
    return result;
}

WAITSCOPE_WRAPPER(sigaction, 3) {
    return change_action(static_cast<int>(a), pointer_in<const SignalAction>(b),
                         pointer_in<SignalAction>(c));
}

#define WAITSCOPE_HANDLER_WRAPPER(name)                                                 \
    WAITSCOPE_WRAPPER(name, 2) {                                                        \
        static constinit Next<SetHandler> next{#name};                                  \
        return reinterpret_cast<Word>(                                                  \
            change_handler(next.get(), static_cast<int>(a), pointer_in<void(int)>(b))); \
    }

WAITSCOPE_HANDLER_WRAPPER(signal)
WAITSCOPE_HANDLER_WRAPPER(sigset)
WAITSCOPE_HANDLER_WRAPPER(bsd_signal)
WAITSCOPE_HANDLER_WRAPPER(sysv_signal)
WAITSCOPE_HANDLER_WRAPPER(__sysv_signal)

}  // namespace waitscope::record
