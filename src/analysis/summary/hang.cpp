#include "analysis/summary/hang.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace waitscope::analysis {
namespace {

using PendingKind = trace::pending::Kind;

constexpr size_t most_named = 6;

// A location whose events end inside a call, and one thing that the call was waiting for.
struct Stop {
    LocationId location;
    ProcessId process;
    CallPathId path;
    CallKind kind;
    bool can_block;
    bool has_pending;
    bool has_arrived;  // A message that fits is on its way.
    Pending pending;
};

bool fits(const Envelope& wanted, const Envelope& message) {
    return wanted.comm == message.comm && wanted.epoch == message.epoch &&
           (wanted.peer == none<ProcessId> || wanted.peer == message.peer) &&
           (wanted.tag == trace::pending::any || wanted.tag == message.tag);
}

// Without the recorder's notes, a send that is open still names its receiver.
std::vector<Pending> pending_of(const Ending& ending) {
    if (!ending.pending.empty() || !ending.open_send) {
        return ending.pending;
    }
    return {{PendingKind::Send, *ending.open_send}};
}

std::vector<Stop> own_stops(const Partition& partition, const Locations& locations,
                            const Calls& calls, const Table<Envelope>& unreceived) {
    std::vector<Stop> stops;
    for (const LocationId location : partition.locations()) {
        const Ending& ending = locations[location].ending;
        if (ending.path == none<LocalPathId>) {
            continue;
        }
        const ProcessId process = partition.process_of(location);
        const RegionTraits& traits = calls[location].paths[ending.path].traits;
        const Stop stop{location,
                        process,
                        calls[location].global_paths[ending.path],
                        traits.kind,
                        traits.can_block,
                        false,
                        false,
                        {}};
        const Column<Envelope>& on_the_way = unreceived[partition.locations_of(process).first];
        const std::vector<Pending> pendings = pending_of(ending);
        for (const Pending& pending : pendings) {
            Stop& added = stops.emplace_back(stop);
            added.has_pending = true;
            added.pending = pending;
            added.has_arrived =
                pending.kind == PendingKind::Receive &&
                std::any_of(on_the_way.begin(), on_the_way.end(),
                            [&](const Envelope& message) { return fits(pending.with, message); });
        }
        if (pendings.empty()) {
            stops.push_back(stop);
        }
    }
    return stops;
}

class WaitGraph {
public:
    WaitGraph(const Definitions& definitions, const RegionCatalog& regions, const CallTree& tree,
              std::vector<Stop> stops)
        : definitions_(definitions), regions_(regions), tree_(tree), stops_(std::move(stops)) {
        for (const Stop& stop : stops_) {
            stops_of_[stop.process].push_back(&stop);
        }
    }

    void report(trace::Problems& problems) {
        uint64_t blocked = 0;
        for (const auto& [process, stops] : stops_of_) {
            blocked += std::any_of(stops.begin(), stops.end(),
                                   [](const Stop* stop) { return stop->can_block; })
                           ? 1
                           : 0;
        }
        if (blocked == 0) {
            return;
        }
        const std::vector<const Stop*> cycle = find_cycle();
        if (cycle.empty()) {
            problems.add(ProblemKind::BlockedAtEnd, describe_blocked(), blocked);
        } else {
            problems.add(ProblemKind::Deadlock, describe_cycle(cycle), cycle.size());
        }
    }

private:
    std::string call_name(const Stop& stop) const {
        return regions_.describe(tree_[stop.path].region).name;
    }

    bool is_collective(const Stop& stop) const {
        return stop.kind == CallKind::Finalize || stop.kind == CallKind::Init ||
               (stop.has_pending && stop.pending.kind == PendingKind::Collective &&
                stop.pending.with.comm != none<CommId>);
    }

    std::span<const Stop* const> stops_of(ProcessId process) const {
        const auto found = stops_of_.find(process);
        return found == stops_of_.end() ? std::span<const Stop* const>() : found->second;
    }

    std::vector<ProcessId> members_of(const Stop& stop) const {
        std::vector<ProcessId> members;
        if (!stop.has_pending) {
            for (const ProcessId process : definitions_.processes.ids()) {
                if (definitions_.processes[process].world ==
                    definitions_.processes[stop.process].world) {
                    members.push_back(process);
                }
            }
            return members;
        }
        const trace::Comm& comm = definitions_.comms[stop.pending.with.comm];
        for (const GroupId group : {comm.group, comm.second_group}) {
            for (uint32_t rank = 0;
                 group != none<GroupId> && rank < definitions_.groups[group].size(); ++rank) {
                members.push_back(definitions_.groups[group].process(rank));
            }
        }
        std::erase(members, none<ProcessId>);
        return members;
    }

    // The members that are not in the same collective. One list serves all that are.
    const std::vector<ProcessId>& absent_from(const Stop& stop) {
        const auto identity = [&](const Stop& each) {
            const Envelope& with = each.pending.with;
            const uint32_t world = definitions_.processes[each.process].world.value_or(0);
            return std::array{tree_[each.path].region.id, each.has_pending ? raw(with.comm) : world,
                              with.epoch};
        };
        const auto [entry, is_new] = absent_.try_emplace(identity(stop));
        if (is_new) {
            entry->second = members_of(stop);
            std::erase_if(entry->second, [&](ProcessId member) {
                const auto stops = stops_of(member);
                return std::any_of(stops.begin(), stops.end(), [&](const Stop* other) {
                    return identity(*other) == identity(stop);
                });
            });
        }
        return entry->second;
    }

    bool is_being_received(const Stop& send) const {
        const Envelope& sent = send.pending.with;
        const auto stops = stops_of(sent.peer);
        return std::any_of(stops.begin(), stops.end(), [&](const Stop* other) {
            return other->has_pending && other->pending.kind == PendingKind::Receive &&
                   fits(other->pending.with, {send.process, sent.comm, sent.tag, sent.epoch});
        });
    }

    // Those without which it cannot go on.
    std::span<const ProcessId> needs(const Stop& stop) {
        if (is_collective(stop)) {
            return absent_from(stop);
        }
        const bool is_known =
            stop.has_pending && definitions_.processes.ids().contains(stop.pending.with.peer);
        const bool can_go_on =
            stop.has_arrived || (stop.pending.kind == PendingKind::Send && is_being_received(stop));
        return is_known && !can_go_on ? std::span(&stop.pending.with.peer, 1)
                                      : std::span<const ProcessId>();
    }

    // Not if it waits for any one of several things, or if another of its threads may still act.
    bool is_stuck(ProcessId process) const {
        const auto stops = stops_of(process);
        return !stops.empty() && std::all_of(stops.begin(), stops.end(), [&](const Stop* stop) {
            const bool has_choice = stops.size() > 1 && (stop->kind == CallKind::WaitOne ||
                                                         stop->kind == CallKind::WaitSome);
            return stop->can_block && !has_choice;
        });
    }

    // A depth-first search without recursion, since a cycle may have a million ranks.
    std::vector<const Stop*> find_cycle() {
        struct Visit {
            ProcessId process;
            size_t stop = 0;
            size_t need = 0;
        };
        std::map<ProcessId, size_t> depths;  // SIZE_MAX once it is done with.
        std::vector<Visit> trail;
        for (const auto& entry : stops_of_) {
            if (is_stuck(entry.first) && depths.try_emplace(entry.first, 0).second) {
                trail.push_back({entry.first});
            }
            while (!trail.empty()) {
                const ProcessId next =
                    next_need(trail.back().process, trail.back().stop, trail.back().need);
                if (next == none<ProcessId>) {
                    depths[trail.back().process] = SIZE_MAX;
                    trail.pop_back();
                } else if (const auto [depth, is_new] = depths.try_emplace(next, trail.size());
                           is_new) {
                    trail.push_back({next});
                } else if (depth->second != SIZE_MAX) {
                    std::vector<const Stop*> cycle;
                    std::transform(trail.begin() + static_cast<ptrdiff_t>(depth->second),
                                   trail.end(), std::back_inserter(cycle), [&](const Visit& visit) {
                                       return stops_of(visit.process)[visit.stop];
                                   });
                    return cycle;
                }
            }
        }
        return {};
    }

    ProcessId next_need(ProcessId process, size_t& stop, size_t& need) {
        for (; stop < stops_of(process).size(); ++stop, need = 0) {
            const std::span<const ProcessId> needed = needs(*stops_of(process)[stop]);
            // A list that one member of a collective has gone through in vain is done with.
            if (need == 0 && exhausted_.contains(needed.data())) {
                continue;
            }
            while (need < needed.size()) {
                if (const ProcessId next = needed[need++]; is_stuck(next)) {
                    return next;
                }
            }
            exhausted_.insert(needed.data());
        }
        return none<ProcessId>;
    }

    // "in MPI_Recv from 1 (tag 7)"
    std::string describe(const Stop& stop) const {
        std::string text = "in " + call_name(stop);
        const Envelope& with = stop.pending.with;
        if (stop.has_pending && stop.pending.kind != PendingKind::Collective) {
            text += stop.pending.kind == PendingKind::Send ? " to " : " from ";
            text += definitions_.processes.ids().contains(with.peer)
                        ? std::to_string(raw(with.peer))
                        : "any rank";
            text += with.tag == trace::pending::any ? "" : fmt::format(" (tag {})", with.tag);
        }
        return text;
    }

    static std::string joined(std::vector<std::string> parts) {
        if (parts.size() > most_named) {
            const size_t more = parts.size() - most_named;
            parts.resize(most_named);
            parts.push_back(fmt::format("and {} more", with_separators(more)));
        }
        return fmt::format("{}", fmt::join(parts, "; "));
    }

    std::string describe_cycle(const std::vector<const Stop*>& cycle) const {
        std::vector<std::string> parts;
        parts.reserve(cycle.size());
        for (const Stop* stop : cycle) {
            parts.push_back(fmt::format("rank {} {}", raw(stop->process), describe(*stop)));
        }
        return joined(std::move(parts));
    }

    // Groups ranks by what is said of them, in the order of their first ranks.
    static std::string grouped(const std::map<std::string, std::set<uint32_t>>& ranks_by_text,
                               std::string_view link) {
        std::map<std::pair<uint32_t, std::string>, std::string> in_order;
        for (const auto& [text, ranks] : ranks_by_text) {
            in_order[{*ranks.begin(), text}] =
                rank_ranges(std::vector(ranks.begin(), ranks.end())) + std::string(link) + text;
        }
        std::vector<std::string> parts;
        parts.reserve(in_order.size());
        for (const auto& entry : in_order) {
            parts.push_back(entry.second);
        }
        return joined(std::move(parts));
    }

    std::string describe_blocked() {
        std::map<std::string, std::set<uint32_t>> blocked;
        std::map<std::string, std::set<uint32_t>> awaited;
        std::set<const ProcessId*> seen;
        for (const Stop& stop : stops_) {
            if (!stop.can_block) {
                continue;
            }
            blocked[describe(stop)].insert(raw(stop.process));
            const std::span<const ProcessId> needed = needs(stop);
            for (const ProcessId other :
                 seen.insert(needed.data()).second ? needed : needed.first(0)) {
                const auto stops = stops_of(other);
                if (!is_stuck(other)) {
                    awaited[stops.empty() ? "had ended" : "was in " + call_name(*stops.front())]
                        .insert(raw(other));
                }
            }
        }
        const std::string root =
            awaited.empty() ? "" : ". They wait for " + grouped(awaited, ", which ");
        return grouped(blocked, " ") + root;
    }

    const Definitions& definitions_;
    const RegionCatalog& regions_;
    const CallTree& tree_;
    const std::vector<Stop> stops_;
    std::map<ProcessId, std::vector<const Stop*>> stops_of_;
    std::map<std::array<uint32_t, 3>, std::vector<ProcessId>> absent_;
    std::set<const ProcessId*> exhausted_;
};

}  // namespace

void diagnose_hang(const Partition& partition, const RegionCatalog& regions,
                   const Locations& locations, const Calls& calls,
                   const Table<Envelope>& unreceived, trace::Problems& problems) {
    WaitGraph(partition.definitions(), regions, calls.tree,
              partition.exchange().collect(own_stops(partition, locations, calls, unreceived)))
        .report(problems);
}

}  // namespace waitscope::analysis
