#include "doctor/probe.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace waitscope::doctor {
namespace {

// One write of this much reaches a pipe whole, and never blocks.
constexpr size_t longest_answer = 4096;

[[noreturn]] void answer(const std::function<std::string()>& ask, int pipe) {
    constexpr unsigned patience_seconds = 20;
    ::alarm(patience_seconds);
    const int nowhere = ::open("/dev/null", O_WRONLY);
    ::dup2(nowhere, STDOUT_FILENO);
    ::dup2(nowhere, STDERR_FILENO);
    const std::string text = ask().substr(0, longest_answer);
    std::_Exit(::write(pipe, text.data(), text.size()) < 0 ? 1 : 0);
}

}  // namespace

std::optional<std::string> probe(const std::function<std::string()>& ask) {
    std::array<int, 2> pipe{};
    const pid_t child = ::pipe2(pipe.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? ::fork() : -1;
    if (child < 0) {
        throw Error("cannot start a process: " + std::generic_category().message(errno));
    }
    if (child == 0) {
        answer(ask, pipe[1]);
    }
    ::waitpid(child, nullptr, 0);
    std::string text(longest_answer, '\0');
    const ssize_t length = ::read(pipe[0], text.data(), text.size());
    ::close(pipe[0]);
    ::close(pipe[1]);
    return length > 0 ? std::optional(text.substr(0, length)) : std::nullopt;
}

bool can_load(const char* library) {
    return probe([&] { return ::dlopen(library, RTLD_NOW) != nullptr ? "yes" : ""; }).has_value();
}

}  // namespace waitscope::doctor
