#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <string>

namespace waitscope::launch {

// Ends a command that runs too long. All its processes get SIGTERM at once, so that none sees
// another fail and leaves the call in which it hangs. Those that ignore it get SIGKILL.
class TimeLimit {
public:
    TimeLimit(pid_t child, double seconds);

    // To be called now and then while the child lives.
    void enforce();
    void end_survivors() const;
    bool has_passed() const { return !doomed_.empty(); }

private:
    using Clock = std::chrono::steady_clock;

    void signal_all(int number) const;

    pid_t child_;
    Clock::time_point deadline_;
    std::map<pid_t, std::string> doomed_;  // With their start times, since ids are used again.
};

}  // namespace waitscope::launch
