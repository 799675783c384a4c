#include "launch/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "record/launchers.h"

namespace waitscope::launch {
namespace {

// 0, or the errno that running the file would give.
int obstacle_to_running(const Path& file) {
    std::error_code ignored;
    if (::access(file.c_str(), X_OK) != 0) {
        return errno;
    }
    return std::filesystem::is_directory(file, ignored) ? EISDIR : 0;
}

std::optional<Path> search(const std::string& name) {
    if (name.find('/') != std::string::npos) {
        return obstacle_to_running(name) == 0 ? std::optional<Path>(name) : std::nullopt;
    }
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        const Path candidate = Path(folder.empty() ? "." : folder) / name;
        if (obstacle_to_running(candidate) == 0) {
            return candidate;
        }
    }
    return std::nullopt;
}

// The kernel would blame the script itself.
void require_interpreter(const Path& file) {
    std::string line(256, '\0');
    std::ifstream(file).getline(line.data(), static_cast<std::streamsize>(line.size()));
    const size_t start = line.find_first_not_of(" \t", 2);
    const std::string interpreter =
        line.substr(start, line.find_first_of(std::string(" \t\0", 3), start) - start);
    if (line.starts_with("#!") && !interpreter.empty() && obstacle_to_running(interpreter) != 0) {
        throw_file_error(fmt::format("run {} with its interpreter", file.string()), interpreter,
                         obstacle_to_running(interpreter));
    }
}

bool is_launcher(const std::string& word) {
    constexpr std::string_view others[] = {"env",  "time",   "timeout", "taskset", "numactl",
                                           "nice", "stdbuf", "sh",      "bash"};
    const std::string name = Path(word).filename();
    return record::starts_jobs(name) || record::is_named_as_one_of(name, others);
}

}  // namespace

Path find_executable(const std::string& name) {
    if (const std::optional<Path> file = search(name)) {
        require_interpreter(*file);
        return *file;
    }
    if (name.find('/') != std::string::npos) {
        throw_file_error("run", name, obstacle_to_running(name));
    }
    const bool is_here = obstacle_to_running(name) == 0;
    throw Error(fmt::format("cannot run {}: command not found{}", name,
                            is_here ? fmt::format("; did you mean ./{}?", name) : ""));
}

bool starts_a_job(const Command& command) {
    return record::starts_jobs(Path(command.front()).filename().string());
}

Path program_file(const Command& command) {
    const auto program = std::find_if(command.begin(), command.end(), [](const std::string& word) {
        return !is_launcher(word) && (search(word) || obstacle_to_running(word) == 0);
    });
    const std::string& word = program == command.end() ? command.front() : *program;
    return search(word).value_or(word);
}

std::string program_name(const Command& command) {
    std::string name = program_file(command).filename();
    const auto is_awkward = [](unsigned char c) {
        return std::isalnum(c) == 0 && c != '-' && c != '.';
    };
    std::replace_if(name.begin(), name.end(), is_awkward, '_');
    return name.substr(0, 64);
}

}  // namespace waitscope::launch
