#include "analysis/hang/hang.h"

#include <algorithm>
#include <set>

#include "analysis/hang/messages.h"
#include "analysis/hang/needs.h"
#include "trace/python.h"

namespace waitscope::analysis {
namespace {

using Node = WaitGraph::Node;

// Each distinct stack is kept once.
class Stacks {
public:
    Stacks(const Definitions& definitions, const RegionCatalog& regions, const CallTree& tree,
           Standstill& standstill)
        : definitions_(definitions), regions_(regions), tree_(tree), stacks_(standstill.stacks) {}

    // Only a calling context has the lines, and the frames that a call path folds away.
    uint32_t index_of(const Stop& stop) {
        const CallPathId path =
            stop.context == none<trace::ContextId> ? stop.path : none<CallPathId>;
        const auto [entry, is_new] =
            indices_.try_emplace({stop.context, path}, static_cast<uint32_t>(stacks_.size()));
        if (!is_new) {
            return entry->second;
        }
        std::vector<StackFrame>& frames = stacks_.emplace_back();
        for (auto id = stop.context; id != none<trace::ContextId>;
             id = definitions_.contexts[id].parent) {
            frames.push_back(frame_of(definitions_.contexts[id]));
        }
        for (CallPathId id = path; id != none<CallPathId>; id = tree_[id].parent) {
            if (tree_[id].region.origin == RegionKey::Origin::Defined) {
                frames.push_back({regions_.describe(tree_[id].region).name});
            }
        }
        std::reverse(frames.begin(), frames.end());
        return entry->second;
    }

private:
    StackFrame frame_of(const trace::CallingContext& context) const {
        const trace::Region region = regions_.describe(regions_.key_of(context.region));
        const auto file = definitions_.strings.find(context.file);
        return {region.name, file != definitions_.strings.end() ? file->second : "", context.line,
                trace::is_of_library(region)};
    }

    const Definitions& definitions_;
    const RegionCatalog& regions_;
    const CallTree& tree_;
    std::vector<std::vector<StackFrame>>& stacks_;
    std::map<std::pair<trace::ContextId, CallPathId>, uint32_t> indices_;
};

ProcessId family_of(const Definitions& definitions, ProcessId process) {
    const ProcessId parent = definitions.processes[process].parent;
    return parent != none<ProcessId> ? parent : process;
}

// A pool ends its idle workers with a signal.
bool was_dismissed(const Definitions& definitions, const Stop& stop) {
    return stop.life == Life::Dead && stop.activity == Activity::Listening &&
           definitions.processes[stop.process].parent != none<ProcessId>;
}

// Who will end a wait on a condition or a pipe is not known. It is most likely one of the same
// family that is busy with something else.
void suspect_relatives(const Definitions& definitions, const Stops& stops, const NeedFinder& needs,
                       bool has_chains, Standstill& standstill) {
    std::set<ProcessId> families;
    for (size_t index = 0; index < stops.threads.size(); ++index) {
        const Stop& stop = stops.threads[index];
        if (stop.activity == Activity::Listening && needs.is_stalled(stop) &&
            (standstill.threads[index].holds_up || !has_chains)) {
            families.insert(family_of(definitions, stop.process));
        }
    }
    for (size_t index = 0; index < stops.threads.size(); ++index) {
        const Stop& stop = stops.threads[index];
        const bool waits = stop.activity == Activity::Listening ||
                           stop.activity == Activity::Waiting || stop.activity == Activity::Idle;
        if (!waits && families.contains(family_of(definitions, stop.process))) {
            standstill.threads[index].holds_up = true;
        }
    }
}

void find_holders(const Definitions& definitions, const Stops& stops, const NeedFinder& needs,
                  Standstill& standstill) {
    std::vector<Node> waiters;
    for (size_t index = 0; index < stops.threads.size(); ++index) {
        waiters.push_back(id_at<Node>(index));
    }
    const std::vector<Node> ends = needs.graph().ends_of_chains(waiters);
    for (const Node end : ends) {
        if (raw(end) < stops.threads.size()) {
            standstill.threads[raw(end)].holds_up = true;
        } else if (const ProcessId process = needs.process_at(end); process != none<ProcessId>) {
            standstill.awaited_in_vain.push_back(raw(process));
        }
    }
    std::sort(standstill.awaited_in_vain.begin(), standstill.awaited_in_vain.end());
    suspect_relatives(definitions, stops, needs, !ends.empty(), standstill);
}

std::optional<double> time_without_progress(const Stops& stops) {
    std::optional<double> shortest;
    for (const Stop& stop : stops.threads) {
        if (stop.has_times && stop.life == Life::Alive) {
            shortest = std::min(shortest.value_or(stop.seconds_without_progress),
                                stop.seconds_without_progress);
        }
    }
    return shortest;
}

// A run that has ended in blocking calls counts at once. A running one counts only if all of it has
// stood still for a while, and not if it merely has threads that are still at work.
bool hangs(const Definitions& definitions, const Stops& stops, const Standstill& standstill) {
    constexpr double shortest_standstill = 2;
    const bool is_snapshot = definitions.properties.contains(trace::property::snapshot);
    const bool stands = standstill.seconds_without_progress.value_or(0) >= shortest_standstill;
    const auto is_stuck = [&](const Stop& stop) {
        const bool waits_for_a_rank = stop.activity == Activity::Waiting && stop.call.can_block &&
                                      (is_mpi(stop.call.kind) || is_of_gloo(stop.call));
        if (!is_snapshot) {
            return stop.call.can_block || (stands && stop.blocked_seconds >= shortest_standstill);
        }
        return stands && waits_for_a_rank;
    };
    const bool is_any_at_work = std::ranges::any_of(stops.threads, [](const Stop& stop) {
        return stop.life == Life::Alive &&
               (stop.activity == Activity::Computing || stop.activity == Activity::Sleeping);
    });
    return (stands && !is_any_at_work) || std::ranges::any_of(stops.threads, is_stuck);
}

}  // namespace

Standstill diagnose_hang(const Partition& partition, const RegionCatalog& regions,
                         const Locations& locations, const Calls& calls,
                         const Table<Envelope>& unreceived, trace::Problems& problems) {
    const Definitions& definitions = partition.definitions();
    Stops stops = collect_stops(partition, regions, locations, calls, unreceived);
    std::erase_if(stops.threads,
                  [&](const Stop& stop) { return was_dismissed(definitions, stop); });
    Standstill standstill;
    if (stops.threads.empty()) {
        return standstill;
    }
    const NeedFinder needs(definitions, regions, calls.tree, stops);
    Stacks stacks(definitions, regions, calls.tree, standstill);
    for (const Stop& stop : stops.threads) {
        standstill.threads.push_back(
            {stop.location, stop.life, stop.activity, stacks.index_of(stop),
             needs.awaited_by(standstill.threads.size()), stop.blocked_seconds,
             stop.has_times ? std::optional(stop.seconds_without_progress) : std::nullopt,
             definitions.locations[stop.location].blocked_on, false});
    }
    standstill.awaited = needs.awaited();
    standstill.seconds_without_progress = time_without_progress(stops);

    std::vector<size_t> cycle;
    for (const Node node : needs.graph().find_deadlock()) {
        if (raw(node) < stops.threads.size()) {
            cycle.push_back(raw(node));
        }
    }
    standstill.has_deadlock = !cycle.empty();
    standstill.is_hung = standstill.has_deadlock || hangs(definitions, stops, standstill);
    if (standstill.has_deadlock) {
        problems.add(ProblemKind::Deadlock, describe_cycle(definitions, standstill, cycle),
                     cycle.size());
        return standstill;
    }
    find_holders(definitions, stops, needs, standstill);
    if (standstill.is_hung) {
        const Blocked blocked = describe_blocked(definitions, standstill);
        problems.add(ProblemKind::BlockedAtEnd, blocked.text, blocked.processes);
    }
    return standstill;
}

void drop_problems_of_edges(const Definitions& definitions, std::vector<trace::Problem>& problems) {
    const auto snapshot = definitions.properties.find(trace::property::snapshot);
    if (snapshot == definitions.properties.end()) {
        return;
    }
    const bool is_whole = snapshot->second == trace::property::whole_snapshot;
    std::erase_if(problems, [&](const trace::Problem& problem) {
        const bool is_of_unfinished_pair = problem.kind >= ProblemKind::UnrecordedChild &&
                                           problem.kind <= ProblemKind::UnmatchedCollective;
        const bool is_of_rank_to_come = problem.kind == ProblemKind::MissingLocation ||
                                        problem.kind == ProblemKind::MissingDefinitions;
        return is_of_unfinished_pair || is_of_rank_to_come ||
               problem.kind == ProblemKind::UnbalancedRegion ||
               (!is_whole && problem.kind > ProblemKind::DataLoss);
    });
}

}  // namespace waitscope::analysis
