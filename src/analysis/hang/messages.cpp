#include "analysis/hang/messages.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.h"

namespace waitscope::analysis {
namespace {

using RanksByText = std::map<std::string, std::set<uint32_t>>;

std::string innermost(const Standstill& standstill, const StoppedThread& thread) {
    const std::vector<StackFrame>& stack = standstill.stacks[thread.stack];
    return stack.empty() ? "its own code" : stack.back().function;
}

// "in MPI_Recv from 1 (tag 7)"
std::string describe_call(const Standstill& standstill, const StoppedThread& thread) {
    std::string text = "in " + innermost(standstill, thread);
    if (!thread.awaits) {
        return text;
    }
    const Awaited& awaited = standstill.awaited[*thread.awaits];
    if (awaited.kind == Awaited::Kind::Sender || awaited.kind == Awaited::Kind::Receiver) {
        const std::string peers =
            fmt::format("{}", fmt::join(awaited.ranks, awaited.is_unsure ? " or " : " and "));
        text += awaited.kind == Awaited::Kind::Sender ? " from " : " to ";
        text += peers.empty() ? "any rank" : peers;
        text += awaited.tag ? fmt::format(" (tag {})", *awaited.tag) : "";
    } else if (awaited.kind == Awaited::Kind::Holder || awaited.kind == Awaited::Kind::Thread) {
        text += " for " + number_ranges("thread", awaited.threads);
    }
    return text;
}

std::string joined(std::vector<std::string> parts) {
    constexpr size_t most_named = 6;
    if (parts.size() > most_named) {
        const size_t more = parts.size() - most_named;
        parts.resize(most_named);
        parts.push_back(fmt::format("and {} more", with_separators(more)));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

// Groups ranks by what is said of them, in the order of their first ranks.
std::string grouped(const RanksByText& ranks_by_text) {
    std::map<std::pair<uint32_t, std::string>, std::string> in_order;
    for (const auto& [text, ranks] : ranks_by_text) {
        in_order[{*ranks.begin(), text}] =
            rank_ranges(std::vector(ranks.begin(), ranks.end())) + text;
    }
    std::vector<std::string> parts;
    parts.reserve(in_order.size());
    for (const auto& entry : in_order) {
        parts.push_back(entry.second);
    }
    return joined(std::move(parts));
}

std::string describe_holder(const Standstill& standstill, const StoppedThread& thread) {
    if (thread.activity == Activity::Unrecorded) {
        return "was not recorded";
    }
    const char* verb = thread.life == Life::Dead     ? "had died"
                       : thread.life == Life::Silent ? "had fallen silent"
                                                     : "was";
    return fmt::format("{} in {}", verb, innermost(standstill, thread));
}

}  // namespace

std::string describe_cycle(const Definitions& definitions, const Standstill& standstill,
                           std::span<const size_t> cycle) {
    const auto location_of = [&](size_t index) -> const trace::Location& {
        return definitions.locations[standstill.threads[index].location];
    };
    const bool has_threads =
        std::ranges::any_of(cycle, [&](size_t index) { return location_of(index).thread > 0; });
    std::vector<std::string> parts;
    for (const size_t index : cycle) {
        parts.push_back(
            fmt::format("rank {} {}{}", raw(location_of(index).process),
                        has_threads ? fmt::format("thread {} ", location_of(index).thread) : "",
                        describe_call(standstill, standstill.threads[index])));
    }
    return joined(std::move(parts));
}

// Threads that only listen are named if there are no others that wait.
Blocked describe_blocked(const Definitions& definitions, const Standstill& standstill) {
    const bool has_waiters =
        std::ranges::count(standstill.threads, Activity::Waiting, &StoppedThread::activity) > 0;
    RanksByText blocked;
    RanksByText holders;
    std::set<uint32_t> processes;
    for (const StoppedThread& thread : standstill.threads) {
        const trace::Location& location = definitions.locations[thread.location];
        const uint32_t rank = raw(location.process);
        const bool is_blocked = thread.blocked_seconds > 0 && !thread.holds_up;
        if (has_waiters ? thread.activity == Activity::Waiting : is_blocked) {
            blocked[" " + describe_call(standstill, thread)].insert(rank);
            processes.insert(rank);
        }
        if (thread.holds_up) {
            const std::string which = location.thread > 0 ? ", in which a thread " : ", which ";
            holders[which + describe_holder(standstill, thread)].insert(rank);
        }
    }
    for (const uint32_t rank : standstill.awaited_in_vain) {
        holders[", which had ended"].insert(rank);
    }
    return {grouped(blocked) + (holders.empty() ? "" : ". They wait for " + grouped(holders)),
            processes.size()};
}

}  // namespace waitscope::analysis
