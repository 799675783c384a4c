#pragma once

#include <sys/types.h>

namespace waitscope::launch {

// Tells a signal that was sent to waitscope alone from one that was sent to its whole process
// group, and so has reached the command already. A second SIGTERM makes mpirun kill its ranks at
// once. The kernel does not say which it was, so an idle process in the group is asked if it got
// one too.
class SignalWitness {
public:
    // The signals in question must be blocked.
    SignalWitness();
    SignalWitness(const SignalWitness&) = delete;
    SignalWitness& operator=(const SignalWitness&) = delete;
    ~SignalWitness();

    bool has_seen(int signal) const;

private:
    pid_t process_ = -1;
    int socket_ = -1;
};

}  // namespace waitscope::launch
