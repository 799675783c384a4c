#include "launch/companion.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace waitscope::launch {

// SIGTERM lets it remove its temporary files. The signals that a job gets as a warning are not its
// business.
Companion::Companion(const std::function<void()>& work) : process_(::fork()) {
    if (process_ != 0) {
        return;
    }
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGUSR1, SIG_IGN);
    std::signal(SIGUSR2, SIG_IGN);
    try {
        work();
    } catch (...) {
        ::_exit(1);
    }
    ::_exit(0);
}

Companion::~Companion() {
    constexpr int most_waits = 100;
    constexpr useconds_t moment = 10'000;
    if (process_ <= 0) {
        return;
    }
    ::kill(process_, SIGTERM);
    for (int waits = 0; ::waitpid(process_, nullptr, WNOHANG) == 0; ++waits) {
        ::usleep(moment);
        if (waits == most_waits) {
            ::kill(process_, SIGKILL);
        }
    }
}

}  // namespace waitscope::launch
