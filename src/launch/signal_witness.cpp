#include "launch/signal_witness.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace waitscope::launch {
namespace {

// Batch systems signal a job's processes one after the other, so it waits a moment.
[[noreturn]] void testify(int socket) {
    ::prctl(PR_SET_NAME,
            "signal-witness");  // Or `pkill waitscope` would look like a group's signal.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int signal = 0; ::read(socket, &signal, sizeof(signal)) == sizeof(signal);) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, signal);
        const timespec moment{0, 20'000'000};
        const bool seen = ::sigtimedwait(&wanted, nullptr, &moment) == signal;
        ::send(socket, &seen, sizeof(seen), MSG_NOSIGNAL);
    }
    ::_exit(0);
}

}  // namespace

SignalWitness::SignalWitness() {
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    process_ = ::fork();
    if (process_ == 0) {
        ::close(ends[0]);
        testify(ends[1]);
    }
    ::close(ends[1]);
    socket_ = ends[0];
}

SignalWitness::~SignalWitness() {
    ::close(socket_);
    if (process_ > 0) {
        ::kill(process_, SIGKILL);
        ::waitpid(process_, nullptr, 0);
    }
}

bool SignalWitness::has_seen(int signal) const {
    bool seen = false;
    return ::send(socket_, &signal, sizeof(signal), MSG_NOSIGNAL) == sizeof(signal) &&
           ::read(socket_, &seen, sizeof(seen)) == sizeof(seen) && seen;
}

}  // namespace waitscope::launch
