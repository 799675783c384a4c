#include "launch/child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "launch/signal_witness.h"
#include "launch/time_limit.h"

namespace waitscope::launch {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

// Holds back the signals that batch systems and users send to a job, so they can be waited for.
class HeldSignals {
public:
    HeldSignals() {
        sigemptyset(&held_);
        for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
            sigaddset(&held_, number);
        }
        // An ignored SIGCHLD, which a parent can hand down, would take the child's status with it.
        std::signal(SIGCHLD, SIG_DFL);
        sigprocmask(SIG_BLOCK, &held_, &before_);
    }
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;

    // One that came with the child's end was meant for the child, and must not end waitscope.
    ~HeldSignals() {
        const timespec no_wait{};
        while (sigtimedwait(&held_, nullptr, &no_wait) > 0) {
        }
        sigprocmask(SIG_SETMASK, &before_, nullptr);
    }

    const sigset_t& mask_before() const { return before_; }

    // Returns 0 after a while if there is none.
    int wait() const {
        const timespec a_while{0, 100'000'000};
        return std::max(0, sigtimedwait(&held_, nullptr, &a_while));
    }

private:
    sigset_t held_{};
    sigset_t before_{};
};

int spawn(pid_t& child, const Path& executable, const Command& command,
          const std::vector<std::string>& environment, const sigset_t& mask) {
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error = posix_spawn(&child, executable.c_str(), nullptr, &attributes,
                                  c_strings(command).data(), c_strings(environment).data());
    posix_spawnattr_destroy(&attributes);
    return error;
}

}  // namespace

Ending run_child(const Path& executable, const Command& command,
                 const std::vector<std::string>& environment, double timeout) {
    const HeldSignals signals;
    const SignalWitness witness;
    pid_t child = 0;
    int error = spawn(child, executable, command, environment, signals.mask_before());
    if (error == ENOEXEC) {
        Command script = command;  // It has no "#!" line, and shells run it all the same.
        script.front() = executable;
        script.insert(script.begin(), "sh");
        error = spawn(child, "/bin/sh", script, environment, signals.mask_before());
    }
    if (error != 0) {
        throw_file_error("run", executable, error);
    }
    int status = 0;
    TimeLimit limit(child, timeout);
    while (::waitpid(child, &status, WNOHANG) == 0) {
        const int signal = signals.wait();
        const bool has_it = signal == 0 || signal == SIGCHLD ||
                            (witness.has_seen(signal) && ::getpgid(child) == ::getpgrp());
        if (!has_it) {
            ::kill(child, signal);
        }
        limit.enforce();
    }
    limit.end_survivors();
    std::signal(SIGPIPE, SIG_IGN);  // A closed pipe must not replace the command's status.
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), limit.has_passed()};
}

}  // namespace waitscope::launch
