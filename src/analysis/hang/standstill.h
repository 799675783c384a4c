#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/vocabulary.h"
#include "trace/properties.h"

// Where the threads were when a trace ended, and whom they waited for. Times are in seconds.
namespace waitscope::analysis {

using trace::stopped::Life;

enum class Activity : uint8_t {
    Computing,
    Waiting,    // In a call that other ranks or threads must end, and mostly it is known which.
    Listening,  // On a condition, a semaphore, a pipe or a child, which anybody might end.
    OnDevice,
    Blocked,  // In I/O, or elsewhere in the kernel.
    Sleeping,
    Polling,
    Idle,  // An OpenMP thread between two parallel regions.
    Unrecorded,
};

struct StackFrame {
    std::string function;
    std::string file{};
    uint32_t line = 0;
    bool is_of_library = false;
};

struct Awaited {
    enum class Kind : uint8_t { Sender, Receiver, Members, Holder, Thread, Team };

    Kind kind;
    std::vector<uint32_t> ranks{};    // Ascending. Of the first three kinds; a wildcard has none.
    std::vector<uint32_t> threads{};  // Of the others, in the waiter's own process.
    std::optional<uint32_t> tag{};
    bool is_unsure = false;  // Some of them may have done their part.
};

struct StoppedThread {
    LocationId location;
    Life life;
    Activity activity;
    uint32_t stack;                  // An index into `stacks`.
    std::optional<uint32_t> awaits;  // An index into `awaited`.
    double blocked_seconds;
    std::optional<double> seconds_without_progress;
    std::string blocked_on;  // A file.
    bool holds_up;           // Others wait for it, or for those that wait for it.
};

struct Standstill {
    std::vector<StoppedThread> threads;           // Those that had not ended, by location.
    std::vector<std::vector<StackFrame>> stacks;  // The outermost frame first.
    std::vector<Awaited> awaited;
    std::vector<uint32_t> awaited_in_vain;  // The ranks that others wait for, and that have ended.
    std::optional<double> seconds_without_progress;  // Of any thread.
    bool has_deadlock = false;
    bool is_hung = false;
};

}  // namespace waitscope::analysis
