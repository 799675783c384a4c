#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace waitscope::trace {

// Most serious first, which is the order of reporting.
enum class ProblemKind : uint8_t {
    Deadlock,
    BlockedAtEnd,
    CommandFailed,
    MissingLocation,
    TruncatedFile,
    CorruptFile,
    DataLoss,
    UnusableRecord,
    ImpossibleTime,
    UnrecordedChild,
    UnmatchedSend,
    UnmatchedReceive,
    IncompleteReceive,
    UnmatchedCollective,
    UnknownRequest,
    MissingRecords,
    ClockViolation,
    TimeOrder,
    UnbalancedRegion,
    UndefinedReference,
    MissingDefinitions,
    StrayFile,
    MetricLeftOut,
};

// Whether waits may be missing from a trace that has this problem. Such a run is never healthy.
bool may_hide_waits(ProblemKind kind);

// The name in JSON.
std::string_view name_of(ProblemKind kind);
std::optional<ProblemKind> problem_named(std::string_view name);

struct Problem {
    ProblemKind kind{};
    uint64_t count = 0;
    std::string example;  // One occurrence: where it is, or what it looks like.

    // One sentence on what is wrong, how often, and what that means for the result.
    std::string message() const;
};

// Counts what is wrong with a trace, and keeps the first example of each kind.
class Problems {
public:
    void add(ProblemKind kind, std::string example, uint64_t count = 1);

    // For hot loops: `describe` runs only for the first occurrence.
    template <class Describe>
    void note(ProblemKind kind, Describe&& describe) {
        const auto found = problems_.find(kind);
        if (found == problems_.end()) {
            add(kind, describe());
        } else {
            ++found->second.count;
        }
    }

    void merge(const Problems& later);
    uint64_t count(ProblemKind kind) const;
    bool empty() const { return problems_.empty(); }
    std::vector<Problem> list() const;

private:
    std::map<ProblemKind, Problem> problems_;
};

}  // namespace waitscope::trace
