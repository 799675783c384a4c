#pragma once

#include <csignal>
#include <cstdint>

// Samples come from a timer on each thread's CPU time, so a thread that sleeps is left alone.
namespace waitscope::record {

// Programs hardly use it, and one that resets all its handlers is not killed by it.
inline constexpr int sampling_signal = SIGURG;

// In nanoseconds. The kernel looks at CPU timers only once in each of its ticks.
uint64_t sampling_period();
// For the calling thread. Returns the timer, or -1.
int start_sampling();
void stop_sampling(int timer);
// Samples are being taken, and the program has no handler for their signal.
bool is_sampling_signal_ours_alone();

// Holds samples back during a call that a signal would cut short. Before Linux 5.10, a timer that
// expires as the call begins can do that.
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
