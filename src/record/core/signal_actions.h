#pragma once

#include <csignal>

// The program's signal handlers are called through a relay, which holds a signal back while the
// thread is Busy. The program is shown the actions that it has set, and never the relay.
namespace waitscope::record {

using SignalAction = struct sigaction;
using SignalHandler = void(int, siginfo_t*, void*);
using SetHandler = sighandler_t(int, sighandler_t);

// Programs hardly use it, and one that resets all its handlers is not killed by it.
inline constexpr int sampling_signal = SIGURG;

// When the recording starts. Until then the handlers are left as they are.
void relay_programs_signals();
// Installs `handler` for good. It must pass the signals that are not ours to relay_signal.
void share_sampling_signal(SignalHandler* handler);
void relay_signal(int number, siginfo_t* info, void* context);
// Samples are being taken, and the program has no handler for their signal.
bool is_sampling_signal_ours_alone();

// The program's sigaction(), and its signal() in the variant `set`.
int change_action(int number, const SignalAction* action, SignalAction* old);
sighandler_t change_handler(SetHandler* set, int number, sighandler_t handler);

// In a forked child, where another thread may have been changing an action.
void unlock_signal_actions();

// Whether a handler of the program's has got SIGTERM, or a signal like it.
bool was_asked_to_end();

// Starting a recording or a thread is not safe there.
bool may_be_in_signal_handler();

}  // namespace waitscope::record
