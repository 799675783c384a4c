#pragma once

#include <csignal>
#include <cstdint>

#include "record/core/signal_actions.h"

// Samples come from a timer on each thread's CPU time, so a thread that sleeps is left alone.
namespace waitscope::record {

// In nanoseconds. The kernel looks at CPU timers only once in each of its ticks.
uint64_t sampling_period();
// For the calling thread. Returns the timer, or -1.
int start_sampling();
void stop_sampling(int timer);

// The calling thread has a new stack for its signal handlers.
void note_signal_stack(const stack_t& stack);
bool is_on_signal_stack(uintptr_t address);

// Holds samples back during a call that a signal would cut short. Before Linux 5.10, a timer that
// expires as the call begins can do that. A program that handles the signal itself expects it.
class SamplesHeld {
public:
    SamplesHeld();
    SamplesHeld(const SamplesHeld&) = delete;
    SamplesHeld& operator=(const SamplesHeld&) = delete;
    ~SamplesHeld();

private:
    bool must_release_ = false;
};

}  // namespace waitscope::record
