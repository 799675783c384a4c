#include "timing.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "base/error.h"

namespace waitscope::bench {

Run run(const Command& command, const Path& folder) {
    std::vector<char*> arguments;
    for (const std::string& word : command) {
        arguments.push_back(const_cast<char*>(word.c_str()));
    }
    arguments.push_back(nullptr);
    const File output(folder / "output", O_RDWR | O_CREAT | O_TRUNC);
    const auto start = std::chrono::steady_clock::now();
    const pid_t child = ::fork();
    if (child == 0) {
        ::dup2(output.descriptor(), STDOUT_FILENO);
        ::dup2(output.descriptor(), STDERR_FILENO);
        if (::chdir(folder.c_str()) == 0) {
            ::execvp(arguments.front(), arguments.data());
        }
        ::_exit(127);
    }
    int status = 0;
    rusage usage{};
    ::wait4(child, &status, 0, &usage);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (status != 0) {
        throw Error(fmt::format("`{}` failed:\n{}", fmt::join(command, " "), output.read_all()));
    }
    return {elapsed.count(), static_cast<double>(usage.ru_maxrss) / 1024, output.read_all()};
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

std::vector<Run> compare(const std::vector<Command>& commands, const Path& folder, int rounds) {
    std::vector<Run> results(commands.size(), Run{0, 0, ""});
    std::vector<std::vector<double>> times(commands.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t index = 0; index < commands.size(); ++index) {
            const Run one = run(commands[index], folder);
            times[index].push_back(one.seconds);
            results[index] = {median(times[index]), std::max(results[index].peak_mib, one.peak_mib),
                              one.output};
        }
    }
    return results;
}

void Scorecard::at_most(const std::string& what, double value, double limit,
                        const std::string& detail) {
    const bool met = value <= limit;
    all_met_ = all_met_ && met;
    fmt::print("{:<46} {:>7.2f} of {:<4g} {:<6} {}\n", what, value, limit, met ? "ok" : "MISSED",
               detail);
    std::fflush(stdout);
}

}  // namespace waitscope::bench
