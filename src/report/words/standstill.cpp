#include "report/words/standstill.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/text.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using analysis::Activity;
using analysis::Awaited;
using analysis::Life;
using analysis::Result;
using analysis::StackFrame;
using analysis::StoppedThread;

using Group = std::vector<const StoppedThread*>;

std::string capitalised(std::string text) {
    text.front() = static_cast<char>(std::toupper(text.front()));
    return text;
}

std::string ranges(std::string_view noun, const std::set<uint32_t>& numbers) {
    return number_ranges(noun, std::vector(numbers.begin(), numbers.end()));
}

// "ranks 0-3", "thread 1 of rank 2", "worker 3"
std::string who(const Result& result, const Group& group) {
    std::set<uint32_t> ranks;
    std::set<uint32_t> threads;
    bool are_workers = true;
    for (const StoppedThread* thread : group) {
        const profile::Location& location = result.profile.locations[thread->location];
        ranks.insert(location.rank);
        threads.insert(location.thread);
        are_workers = are_workers && location.parent != none<trace::ProcessId>;
    }
    const std::string processes = ranges(are_workers ? "worker" : "rank", ranks);
    std::string some_threads = ranks.size() * threads.size() == group.size()
                                   ? ranges("thread", threads)
                                   : counted(group.size(), "thread");
    if (result.run.ranks == 1 && result.run.threads > 1) {
        return some_threads;
    }
    return threads == std::set<uint32_t>{0} ? processes : some_threads + " of " + processes;
}

// "12 s", or "11 s to 14 s"
template <class Seconds>
std::string time_span(const Group& group, Seconds&& seconds_of) {
    std::set<double> times;
    for (const StoppedThread* thread : group) {
        times.insert(seconds_of(*thread));
    }
    const std::string longest = duration_phrase(*times.rbegin());
    return *times.begin() > 0.9 * *times.rbegin()
               ? longest
               : duration_phrase(*times.begin()) + " to " + longest;
}

std::string activity_phrase(const Result& result, const StoppedThread& thread) {
    const std::vector<StackFrame>& stack = result.standstill.stacks[thread.stack];
    const std::string in = stack.empty() ? "" : " in " + short_name(stack.back().function);
    if (thread.life != Life::Alive) {
        return thread.life == Life::Dead ? "dead, last seen" + in
                                         : "stopped, dead or cut off, last seen" + in;
    }
    switch (thread.activity) {
    case Activity::Computing:
        return "computing";
    case Activity::Waiting:
        return "waiting" + in;
    case Activity::OnDevice:
        return "waiting for a device" + in;
    case Activity::Sleeping:
        return "sleeping";
    case Activity::Polling:
        return "polling" + in;
    case Activity::Idle:
        return "idle";
    case Activity::Unrecorded:
        return "not recorded";
    default:
        return "blocked" + in + (thread.blocked_on.empty() ? "" : " on " + thread.blocked_on);
    }
}

std::string headline_of(const Result& result, const Group& group) {
    const StoppedThread& first = *group.front();
    std::string text = capitalised(who(result, group)) + ": " + activity_phrase(result, first);
    if (!first.seconds_without_progress || first.life != Life::Alive) {
        return text;
    }
    if (first.blocked_seconds > 0) {
        text += " for " +
                time_span(group, [](const StoppedThread& each) { return each.blocked_seconds; });
    }
    if (first.activity == Activity::Computing || first.holds_up) {
        const auto since = [](const StoppedThread& each) {
            return each.seconds_without_progress.value_or(0);
        };
        text += ", last progress " + time_span(group, since) + " ago";
    }
    return text;
}

std::string awaited_phrase(const Awaited& awaited) {
    const std::string ranks =
        awaited.ranks.empty() ? "any rank"
                              : (awaited.is_unsure ? "some of " : "") + rank_ranges(awaited.ranks);
    const std::string tag = awaited.tag ? fmt::format(" (tag {})", *awaited.tag) : "";
    switch (awaited.kind) {
    case Awaited::Kind::Sender:
        return ranks + " to send" + tag;
    case Awaited::Kind::Receiver:
        return ranks + " to receive" + tag;
    case Awaited::Kind::Members:
        return awaited.ranks.empty() ? "nobody: all members are in this call"
                                     : ranks + " to enter the same collective";
    case Awaited::Kind::Holder:
        return number_ranges("thread", awaited.threads) + " to release the lock";
    case Awaited::Kind::Thread:
        return number_ranges("thread", awaited.threads) + " to end";
    default:
        return number_ranges("thread", awaited.threads) + " to reach the barrier";
    }
}

// Where they wait for different ones, the first few stand for the rest.
std::string waits_of(const Result& result, const Group& group) {
    constexpr size_t most_named = 3;
    std::vector<std::pair<std::string, Group>> by_phrase;
    size_t unnamed = 0;
    for (const StoppedThread* thread : group) {
        if (!thread->awaits) {
            continue;
        }
        const std::string phrase = awaited_phrase(result.standstill.awaited[*thread->awaits]);
        const auto known =
            std::ranges::find(by_phrase, phrase, &std::pair<std::string, Group>::first);
        if (known != by_phrase.end()) {
            known->second.push_back(thread);
        } else if (by_phrase.size() < most_named) {
            by_phrase.push_back({phrase, {thread}});
        } else {
            ++unnamed;
        }
    }
    if (by_phrase.size() == 1 && by_phrase.front().second.size() == group.size()) {
        return by_phrase.front().first;
    }
    std::vector<std::string> parts;
    parts.reserve(by_phrase.size() + 1);
    for (const auto& [phrase, waiters] : by_phrase) {
        parts.push_back(phrase + ", on " + who(result, waiters));
    }
    if (unnamed > 0) {
        parts.push_back(fmt::format("and {} more", with_separators(unnamed)));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

std::string frame_phrase(const StackFrame& frame) {
    const std::string file = std::filesystem::path(frame.file).filename();
    return short_name(frame.function) +
           (frame.line > 0 ? fmt::format("  {}:{}", file, frame.line) : "");
}

// Of a run of libraries' frames, only the first and the last say much.
std::vector<std::string> stack_lines(const std::vector<StackFrame>& stack) {
    constexpr size_t most_lines = 14;
    std::vector<std::string> lines;
    for (size_t index = stack.size(); index-- > 0;) {
        const bool is_within_library =
            index > 0 && index + 1 < stack.size() && stack[index].is_of_library &&
            stack[index - 1].is_of_library && stack[index + 1].is_of_library;
        if (!is_within_library) {
            lines.push_back(frame_phrase(stack[index]));
        } else if (lines.back() != "...") {
            lines.emplace_back("...");
        }
    }
    if (lines.size() > most_lines) {
        lines.resize(most_lines);
        lines.emplace_back("...");
    }
    return lines;
}

// Threads that compute are in one group wherever they are in their innermost function.
std::string key_of(const Result& result, const StoppedThread& thread) {
    std::string key = fmt::format("{} {}", thread.holds_up, activity_phrase(result, thread));
    const std::vector<StackFrame>& stack = result.standstill.stacks[thread.stack];
    for (const StackFrame& frame : stack) {
        const bool moves = &frame == &stack.back() && thread.activity == Activity::Computing;
        key += fmt::format("\n{} {}", frame.function, moves ? 0 : frame.line);
    }
    return key;
}

enum class Interest : uint8_t { HoldsUp, Gone, Waits, Other, Helper, Idle };

Interest interest_of(const Result& result, const StoppedThread& thread) {
    const std::vector<StackFrame>& stack = result.standstill.stacks[thread.stack];
    const auto is_users = [](const StackFrame& frame) {
        return !frame.is_of_library && frame.line > 0;
    };
    if (thread.holds_up) {
        return Interest::HoldsUp;
    }
    if (thread.activity == Activity::Idle) {
        return Interest::Idle;
    }
    if (thread.life != Life::Alive) {
        return result.profile.locations[thread.location].thread == 0 ? Interest::Gone
                                                                     : Interest::Idle;
    }
    if (thread.activity == Activity::Waiting) {
        return Interest::Waits;
    }
    const bool is_helper = thread.activity == Activity::Listening &&
                           result.profile.locations[thread.location].thread > 0 &&
                           std::ranges::none_of(stack, is_users);
    return is_helper ? Interest::Helper : Interest::Other;
}

std::vector<Group> groups_of(const Result& result) {
    std::map<std::string, Group> by_key;
    for (const StoppedThread& thread : result.standstill.threads) {
        by_key[key_of(result, thread)].push_back(&thread);
    }
    std::vector<Group> groups;
    groups.reserve(by_key.size());
    for (auto& entry : by_key) {
        groups.push_back(std::move(entry.second));
    }
    const auto order = [&](const Group& group) {
        return std::pair(interest_of(result, *group.front()), group.front()->location);
    };
    std::sort(groups.begin(), groups.end(),
              [&](const Group& a, const Group& b) { return order(a) < order(b); });
    return groups;
}

std::string holders_of(const Result& result) {
    const analysis::Standstill& standstill = result.standstill;
    Group holders;
    for (const StoppedThread& thread : standstill.threads) {
        if (thread.holds_up) {
            holders.push_back(&thread);
        }
    }
    std::string text;
    if (!holders.empty()) {
        text = fmt::format("{} {} up the rest.", capitalised(who(result, holders)),
                           holders.size() == 1 ? "holds" : "hold");
    }
    if (!standstill.awaited_in_vain.empty()) {
        text += fmt::format("{}Others wait for {}, which {} ended.", text.empty() ? "" : " ",
                            rank_ranges(standstill.awaited_in_vain),
                            standstill.awaited_in_vain.size() == 1 ? "has" : "have");
    }
    return text;
}

}  // namespace

StandstillWords words_for_standstill(const Result& result) {
    constexpr size_t most_groups = 8;
    StandstillWords words{holders_of(result), {}, ""};
    size_t idle = 0;
    size_t elsewhere = 0;
    for (const Group& group : groups_of(result)) {
        const StoppedThread& first = *group.front();
        if (interest_of(result, first) >= Interest::Helper) {
            idle += group.size();
        } else if (words.groups.size() == most_groups) {
            elsewhere += group.size();
        } else {
            words.groups.push_back({headline_of(result, group), waits_of(result, group),
                                    stack_lines(result.standstill.stacks[first.stack]),
                                    first.holds_up});
        }
    }
    std::vector<std::string> parts;
    if (elsewhere > 0) {
        parts.push_back(counted(elsewhere, "thread") + " in other places");
    }
    if (idle > 0) {
        parts.push_back(counted(idle, "idle or helping thread"));
    }
    words.others = parts.empty() ? "" : fmt::format("Not shown: {}.", fmt::join(parts, " and "));
    return words;
}

}  // namespace waitscope::report
