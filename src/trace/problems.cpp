#include "trace/problems.h"

#include <fmt/core.h>

#include "base/text.h"

namespace waitscope::trace {
namespace {

struct Wording {
    std::string_view name;
    std::string_view noun;  // Empty where the example says it all.
    std::string_view what;
};

Wording wording_of(ProblemKind kind) {
    switch (kind) {
    case ProblemKind::Deadlock:
        return {"deadlock", "", "deadlock"};
    case ProblemKind::BlockedAtEnd:
        return {"blocked_at_end", "", "blocked at the end"};
    case ProblemKind::CommandFailed:
        return {"command_failed", "", "the command failed"};
    case ProblemKind::UnrecordedChild:
        return {"unrecorded_child", "child process", "not recorded, which may hide work and waits"};
    case ProblemKind::UnknownRequest:
        return {"unknown_request", "request",
                "made by no recorded call, so not searched for waits"};
    case ProblemKind::MetricLeftOut:
        return {"metric_left_out", "", "left out"};
    case ProblemKind::MissingRecords:
        return {"missing_records", "call", "without the records that would show waits"};
    case ProblemKind::MissingLocation:
        return {"missing_location", "location", "missing from the trace"};
    case ProblemKind::TruncatedFile:
        return {"truncated_file", "file", "truncated, and read up to the cut"};
    case ProblemKind::CorruptFile:
        return {"corrupt_file", "file", "corrupt, and read up to the damage"};
    case ProblemKind::DataLoss:
        return {"data_loss", "gap", "in the recording"};
    case ProblemKind::UnusableRecord:
        return {"unusable_record", "record", "unusable, and left out"};
    case ProblemKind::ImpossibleTime:
        return {"impossible_time", "time", "that no run can have"};
    case ProblemKind::UnmatchedSend:
        return {"unmatched_send", "send", "without a receive, so not searched for waits"};
    case ProblemKind::UnmatchedReceive:
        return {"unmatched_receive", "receive", "without a send, so not searched for waits"};
    case ProblemKind::IncompleteReceive:
        return {"incomplete_receive", "receive", "posted and never completed"};
    case ProblemKind::UnmatchedCollective:
        return {"unmatched_collective", "collective",
                "not recorded alike by all members, so not searched for waits"};
    case ProblemKind::ClockViolation:
        return {"clock_violation", "operation", "ended before a partner began: clocks disagree"};
    case ProblemKind::TimeOrder:
        return {"time_order", "event", "dated before the previous one, and moved up to it"};
    case ProblemKind::UnbalancedRegion:
        return {"unbalanced_region", "region", "left out of order or never"};
    case ProblemKind::UndefinedReference:
        return {"undefined_reference", "reference", "to something that is not defined"};
    case ProblemKind::MissingDefinitions:
        return {"missing_definitions", "location", "without a local definition file"};
    case ProblemKind::StrayFile:
        return {"stray_file", "event file", "of no defined location, ignored"};
    }
    return {};
}

}  // namespace

bool may_hide_waits(ProblemKind kind) {
    return kind <= ProblemKind::MissingRecords || kind == ProblemKind::UnbalancedRegion;
}

std::string_view name_of(ProblemKind kind) {
    return wording_of(kind).name;
}

std::optional<ProblemKind> problem_named(std::string_view name) {
    for (uint8_t number = 0; number <= static_cast<uint8_t>(ProblemKind::MetricLeftOut); ++number) {
        if (name_of(ProblemKind{number}) == name) {
            return ProblemKind{number};
        }
    }
    return std::nullopt;
}

std::string Problem::message() const {
    const Wording wording = wording_of(kind);
    if (wording.noun.empty()) {
        return fmt::format("{}: {}", wording.what, example);
    }
    const bool is_about_all =
        kind == ProblemKind::ClockViolation || kind == ProblemKind::UnrecordedChild;
    return fmt::format("{} {} ({}{})", counted(count, wording.noun), wording.what,
                       count > 1 && !is_about_all ? "first: " : "", example);
}

void Problems::add(ProblemKind kind, std::string example, uint64_t count) {
    if (count > 0) {
        const auto entry = problems_.try_emplace(kind, Problem{kind, 0, std::move(example)}).first;
        entry->second.count += count;
    }
}

void Problems::merge(const Problems& later) {
    for (const auto& [kind, problem] : later.problems_) {
        add(kind, problem.example, problem.count);
    }
}

uint64_t Problems::count(ProblemKind kind) const {
    const auto found = problems_.find(kind);
    return found == problems_.end() ? 0 : found->second.count;
}

std::vector<Problem> Problems::list() const {
    std::vector<Problem> result;
    result.reserve(problems_.size());
    for (const auto& entry : problems_) {
        result.push_back(entry.second);
    }
    return result;
}

}  // namespace waitscope::trace
