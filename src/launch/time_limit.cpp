#include "launch/time_limit.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <vector>

namespace waitscope::launch {
namespace {

struct ProcessStatus {
    pid_t parent = 0;
    std::string start_time;
};

ProcessStatus status_of(pid_t process) {
    constexpr size_t parent_field = 1;  // After the name, which may hold anything.
    constexpr size_t start_time_field = 19;
    std::string line;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line, '\0');
    std::istringstream rest(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
    return fields.size() > start_time_field
               ? ProcessStatus{std::stoi(fields[parent_field]), fields[start_time_field]}
               : ProcessStatus{};
}

void add_with_descendants(pid_t root, std::map<pid_t, std::string>& found) {
    std::multimap<pid_t, pid_t> children;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
        if (const pid_t process = std::atoi(entry.path().filename().c_str()); process > 0) {
            children.emplace(status_of(process).parent, process);
        }
    }
    for (std::vector<pid_t> open{root}; !open.empty();) {
        const pid_t process = open.back();
        open.pop_back();
        found[process] = status_of(process).start_time;
        for (auto child = children.extract(process); child; child = children.extract(process)) {
            open.push_back(child.mapped());
        }
    }
}

}  // namespace

TimeLimit::TimeLimit(pid_t child, double seconds)
    : child_(child),
      deadline_(seconds > 0 ? Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                                 std::chrono::duration<double>(seconds))
                            : Clock::time_point::max()) {}

void TimeLimit::signal_all(int number) const {
    std::vector<pid_t> alive;
    for (const auto& [process, start_time] : doomed_) {
        if (status_of(process).start_time == start_time) {
            alive.push_back(process);
        }
    }
    for (const pid_t process : alive) {
        ::kill(process, number);
    }
}

void TimeLimit::enforce() {
    if (Clock::now() >= deadline_) {
        const int number = has_passed() ? SIGKILL : SIGTERM;
        add_with_descendants(child_, doomed_);
        signal_all(number);
        deadline_ = Clock::now() + std::chrono::seconds(5);
    }
}

void TimeLimit::end_survivors() const {
    signal_all(SIGKILL);
}

}  // namespace waitscope::launch
