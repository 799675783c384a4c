#include "analysis/hang/needs.h"

#include <algorithm>

#include "base/text.h"

namespace waitscope::analysis {
namespace {

using PendingKind = trace::pending::Kind;
using Rule = WaitGraph::Rule;

// The rows that have this key, of those in order of it.
template <class Row, class Key>
std::span<const Row> rows_with(const std::vector<Row>& rows, Key Row::*key, Key value) {
    const auto first = std::ranges::lower_bound(rows, value, {}, key);
    return {first, std::ranges::upper_bound(rows, value, {}, key)};
}

bool waits_for_ranks(const Stop& stop) {
    return is_mpi(stop.call.kind) || is_of_gloo(stop.call);
}

bool is_in_barrier(const Stop& stop) {
    return stop.call.kind == CallKind::OmpBarrier ||
           stop.call.time_metric == "pthread_barrier"_metric;
}

// A tag is worth naming only for a single message.
void tidy(Awaited& peers, size_t messages, bool is_unsure) {
    std::sort(peers.ranks.begin(), peers.ranks.end());
    peers.ranks.erase(std::unique(peers.ranks.begin(), peers.ranks.end()), peers.ranks.end());
    peers.is_unsure = is_unsure && peers.ranks.size() > 1;
    if (messages != 1 || peers.tag == trace::pending::any) {
        peers.tag.reset();
    }
}

// A rank may leave a rooted collective before all have entered it.
bool needs_every_member(const Stop& stop, std::string_view call) {
    return stop.call.kind == CallKind::Finalize || call == "MPI_Barrier" ||
           starts_with_any(call, {"MPI_Allreduce", "MPI_Allgather"});
}

}  // namespace

NeedFinder::NeedFinder(const Definitions& definitions, const RegionCatalog& regions,
                       const CallTree& tree, const Stops& stops)
    : definitions_(definitions),
      regions_(regions),
      tree_(tree),
      stops_(stops),
      awaited_by_(stops.threads.size()) {
    for (size_t node = 0; node < stops.threads.size() + definitions.processes.size(); ++node) {
        graph_.add();
    }
    for (const ProcessId process : definitions.processes.ids()) {
        link_process(process);
    }
    for (const Stop& stop : stops.threads) {
        if (stop.activity == Activity::Waiting) {
            link(stop);
        }
    }
}

bool NeedFinder::is_stalled(const Stop& stop) const {
    constexpr double shortest_stall = 1;
    return stop.life == Life::Alive &&
           (!definitions_.properties.contains(trace::property::snapshot) ||
            stop.blocked_seconds >= shortest_stall);
}

ProcessId NeedFinder::process_at(Node node) const {
    const size_t index = raw(node) - stops_.threads.size();
    return index < definitions_.processes.size() ? id_at<ProcessId>(index) : none<ProcessId>;
}

std::span<const Stop> NeedFinder::threads_of(ProcessId process) const {
    return rows_with(stops_.threads, &Stop::process, process);
}

std::span<const Need> NeedFinder::needs_of(const Stop& stop) const {
    return rows_with(stops_.needs, &Need::location, stop.location);
}

NeedFinder::Node NeedFinder::node_of(const Stop& stop) const {
    return id_at<Node>(&stop - stops_.threads.data());
}

NeedFinder::Node NeedFinder::node_of(ProcessId process) const {
    return id_at<Node>(stops_.threads.size() + raw(process));
}

// Any of its threads may send what another rank waits for. But a further thread that listens is a
// helper, and so is one that sleeps while the first is in MPI. The first speaks for a process that
// is gone.
void NeedFinder::link_process(ProcessId process) {
    const std::span<const Stop> threads = threads_of(process);
    std::vector<Node> actors;
    for (const Stop& stop : threads) {
        const bool is_helper =
            stop.activity == Activity::Listening || stop.activity == Activity::Idle ||
            (stop.activity == Activity::Sleeping && waits_for_ranks(threads.front()));
        if (actors.empty() || (stop.life == Life::Alive && !is_helper)) {
            actors.push_back(node_of(stop));
        }
    }
    graph_.set_needs(node_of(process), Rule::Any, std::move(actors));
}

void NeedFinder::link(const Stop& stop) {
    const std::span<const Need> needs = needs_of(stop);
    const PendingKind kind = needs.empty() ? PendingKind{} : needs.front().pending.kind;
    if (const std::optional<Meeting> meeting = meeting_of(stop)) {
        link_to_meeting(stop, *meeting);
    } else if (kind == PendingKind::Lock || kind == PendingKind::Join) {
        link_to_threads(stop,
                        kind == PendingKind::Lock ? Awaited::Kind::Holder : Awaited::Kind::Thread,
                        threads_awaited_by(stop, needs.front().pending));
    } else if (is_in_barrier(stop)) {
        link_to_threads(stop, Awaited::Kind::Team, absent_from_barrier(stop));
    } else if (!needs.empty() && kind != PendingKind::Gloo) {
        link_to_peers(stop);
    }
}

// The same for all that are in the same collective. Of gloo's groups, only the world's members are
// known.
std::optional<NeedFinder::Meeting> NeedFinder::meeting_of(const Stop& stop) const {
    if (stop.activity != Activity::Waiting) {
        return std::nullopt;
    }
    const std::span<const Need> needs = needs_of(stop);
    const uint32_t call = tree_[stop.path].region.id;
    const Pending* only = needs.size() == 1 ? &needs.front().pending : nullptr;
    if (only != nullptr && only->kind == PendingKind::Collective &&
        only->with.comm != none<CommId>) {
        return Meeting{call, raw(only->with.comm), only->with.epoch};
    }
    const bool is_of_world =
        stop.call.kind == CallKind::Finalize || stop.call.kind == CallKind::Init ||
        (only != nullptr && only->kind == PendingKind::Gloo && only->with.tag == 0);
    if (!is_of_world) {
        return std::nullopt;
    }
    return Meeting{call, raw(none<CommId>), definitions_.processes[stop.process].world.value_or(0)};
}

// Without a communicator, those of the thread's world.
std::vector<ProcessId> NeedFinder::members_of(const Stop& stop, CommId comm) const {
    std::vector<ProcessId> members;
    if (comm == none<CommId>) {
        for (const ProcessId process : definitions_.processes.ids()) {
            if (definitions_.processes[process].world ==
                definitions_.processes[stop.process].world) {
                members.push_back(process);
            }
        }
        return members;
    }
    for (const GroupId group :
         {definitions_.comms[comm].group, definitions_.comms[comm].second_group}) {
        for (uint32_t rank = 0; group != none<GroupId> && rank < definitions_.groups[group].size();
             ++rank) {
            members.push_back(definitions_.groups[group].process(rank));
        }
    }
    std::erase(members, none<ProcessId>);
    std::sort(members.begin(), members.end());
    return members;
}

void NeedFinder::link_to_meeting(const Stop& stop, const Meeting& meeting) {
    if (!meetings_.contains(meeting)) {
        const auto is_there = [&](const Stop& other) {
            return other.life == Life::Alive && meeting_of(other) == meeting;
        };
        Awaited absent{Awaited::Kind::Members};
        std::vector<Node> needs;
        for (const ProcessId member : members_of(stop, CommId{meeting[1]})) {
            if (std::ranges::none_of(threads_of(member), is_there)) {
                absent.ranks.push_back(raw(member));
                needs.push_back(node_of(member));
            }
        }
        const std::string call = regions_.describe(tree_[stop.path].region).name;
        const Node node = graph_.add();
        graph_.set_needs(node, needs_every_member(stop, call) ? Rule::All : Rule::Any, needs);
        meetings_[meeting] = {node, add(std::move(absent))};
    }
    const Shared& shared = meetings_.at(meeting);
    set_needs(
        stop, shared.awaited, Rule::All,
        graph_.needs_of(shared.node).empty() ? std::vector<Node>() : std::vector{shared.node});
}

// Whether the peer is in a call that has the other end of the message.
bool NeedFinder::is_answered(const Stop& stop, const Pending& pending) const {
    const Envelope& own = pending.with;
    const auto is_other_end = [&](const Need& need) {
        const Envelope& its = need.pending.with;
        if (pending.kind == PendingKind::Send) {
            return need.pending.kind == PendingKind::Receive &&
                   fits(its, {stop.process, own.comm, own.tag, own.epoch});
        }
        return need.pending.kind == PendingKind::Send && its.peer == stop.process &&
               fits(own, {own.peer, its.comm, its.tag, its.epoch});
    };
    return std::ranges::any_of(threads_of(own.peer), [&](const Stop& other) {
        return other.life == Life::Alive && std::ranges::any_of(needs_of(other), is_other_end);
    });
}

bool NeedFinder::knows_arrivals() const {
    const auto snapshot = definitions_.properties.find(trace::property::snapshot);
    return snapshot == definitions_.properties.end() ||
           snapshot->second == trace::property::whole_snapshot;
}

NeedFinder::Node NeedFinder::any_member_of(const Stop& stop, CommId comm) {
    const auto [entry, is_new] =
        wildcards_.try_emplace({definitions_.processes[stop.process].world, comm});
    if (is_new) {
        std::vector<Node> needs;
        for (const ProcessId member : members_of(stop, comm)) {
            needs.push_back(node_of(member));
        }
        entry->second = graph_.add();
        graph_.set_needs(entry->second, Rule::Any, std::move(needs));
    }
    return entry->second;
}

// A call's notes list requests that may be complete by now. Only a whole trace tells which of the
// receives are, and nothing tells it of the sends.
void NeedFinder::link_to_peers(const Stop& stop) {
    const std::span<const Need> all = needs_of(stop);
    const bool receives = all.front().pending.kind != PendingKind::Send;
    const bool has_choice =
        stop.call.kind == CallKind::WaitOne || stop.call.kind == CallKind::WaitSome;
    Awaited peers{receives ? Awaited::Kind::Sender : Awaited::Kind::Receiver};
    std::vector<Node> needs;
    size_t listed = 0;
    for (const auto& [location, pending, has_arrived] : all) {
        const bool is_send = pending.kind == PendingKind::Send;
        if (receives && is_send) {
            continue;
        }
        ++listed;
        if (has_arrived || (is_send && is_answered(stop, pending))) {
            continue;
        }
        if (definitions_.processes.ids().contains(pending.with.peer)) {
            peers.ranks.push_back(raw(pending.with.peer));
            needs.push_back(node_of(pending.with.peer));
        } else if (pending.with.comm != none<CommId>) {
            needs.push_back(any_member_of(stop, pending.with.comm));
        }
        peers.tag = pending.with.tag;
    }
    if (needs.empty() || (has_choice && needs.size() < listed)) {
        return;
    }
    const bool is_unsure = has_choice || !receives || !knows_arrivals();
    tidy(peers, needs.size(), is_unsure);
    set_needs(stop, add(std::move(peers)), is_unsure ? Rule::Any : Rule::All, std::move(needs));
    add_ways_out(stop, is_unsure);
}

// The call may in truth be held by a request that is not listed, which any rank could complete. Or
// all that it waits for may be under way, and only be large.
void NeedFinder::add_ways_out(const Stop& stop, bool is_unsure) {
    constexpr size_t most_listed = 32;
    const std::span<const Need> all = needs_of(stop);
    const bool has_more = all.size() >= most_listed || stop.call.kind == CallKind::Sendrecv ||
                          waits_for_many(stop.call.kind);
    if (is_unsure && has_more) {
        graph_.add_way_out(node_of(stop), any_member_of(stop, none<CommId>));
    }
    const auto is_under_way = [&](const Need& need) { return is_answered(stop, need.pending); };
    if (!knows_arrivals() && std::ranges::all_of(all, is_under_way)) {
        graph_.add_way_out(node_of(stop), graph_.add());
    }
}

std::vector<const Stop*> NeedFinder::threads_awaited_by(const Stop& stop,
                                                        const Pending& pending) const {
    std::vector<const Stop*> awaited;
    for (const Stop& other : threads_of(stop.process)) {
        if (pending.kind == PendingKind::Join
                ? other.sequence == pending.with.tag
                : definitions_.locations[other.location].thread == pending.holder) {
            awaited.push_back(&other);
        }
    }
    return awaited;
}

// Which threads belong to the barrier is not known, so these are all that might.
std::vector<const Stop*> NeedFinder::absent_from_barrier(const Stop& stop) const {
    std::vector<const Stop*> absent;
    for (const Stop& other : threads_of(stop.process)) {
        const bool is_outside =
            other.activity == Activity::Idle ||
            (stop.call.kind == CallKind::OmpBarrier && !other.is_in_parallel_region);
        if (!is_in_barrier(other) && !is_outside) {
            absent.push_back(&other);
        }
    }
    return absent;
}

void NeedFinder::link_to_threads(const Stop& stop, Awaited::Kind kind,
                                 const std::vector<const Stop*>& others) {
    Awaited awaited{kind};
    std::vector<Node> needs;
    for (const Stop* other : others) {
        awaited.threads.push_back(definitions_.locations[other->location].thread);
        needs.push_back(node_of(*other));
    }
    if (!others.empty()) {
        set_needs(stop, add(std::move(awaited)), Rule::Any, std::move(needs));
    }
}

uint32_t NeedFinder::add(Awaited awaited) {
    awaited_.push_back(std::move(awaited));
    return static_cast<uint32_t>(awaited_.size() - 1);
}

void NeedFinder::set_needs(const Stop& stop, uint32_t awaited, Rule rule, std::vector<Node> needs) {
    if (stop.life == Life::Alive) {
        awaited_by_[raw(node_of(stop))] = awaited;
    }
    if (is_stalled(stop)) {
        graph_.set_needs(node_of(stop), rule, std::move(needs));
    }
}

}  // namespace waitscope::analysis
