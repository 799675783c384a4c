#include "analysis/patterns/collective.h"

#include <algorithm>
#include <optional>

namespace waitscope::analysis {
namespace {

using trace::CollectiveOp;
using Members = std::span<const Member>;

constexpr auto everyone = [](uint32_t /*rank*/) { return true; };

// The last to arrive of those that `counts` accepts; the lowest rank on a tie.
template <class Counts>
std::optional<uint32_t> latest(Members members, Counts&& counts) {
    std::optional<uint32_t> last;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        if (counts(rank) && (!last || members[rank].begin > members[*last].begin)) {
            last = rank;
        }
    }
    return last;
}

std::optional<uint32_t> latest_sender(Members members) {
    return latest(members, [&](uint32_t rank) { return members[rank].sent; });
}

template <class TakesPart>
Ticks first_end(Members members, TakesPart&& takes_part) {
    Ticks first = INT64_MAX;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        first = takes_part(rank) ? std::min(first, members[rank].end) : first;
    }
    return first;
}

Role role_of(Members members, uint32_t rank, uint32_t causer, Ticks first_to_leave) {
    const Member& member = members[rank];
    const Ticks released = std::min(members[causer].begin, member.end);
    return {rank, causer, std::max<Ticks>(0, released - member.begin),
            std::max<Ticks>(0, member.end - std::max(first_to_leave, released))};
}

template <class TakesPart>
std::vector<Role> waiting_for(Members members, uint32_t causer, TakesPart&& takes_part) {
    const Ticks first_to_leave = first_end(members, takes_part);
    std::vector<Role> roles;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        if (takes_part(rank)) {
            roles.push_back(role_of(members, rank, causer, first_to_leave));
        }
    }
    return roles;
}

std::vector<Role> all_for_the_last(Members members) {
    return waiting_for(members, *latest(members, everyone), everyone);
}

// If someone left before the last one came, not all depended on all: some blocks were empty, or
// the clocks disagree. Then only the receivers wait, and for the last sender.
std::vector<Role> all_to_all(Members members) {
    const auto moves_data = [](const Member& member) { return member.sent || member.received; };
    if (std::none_of(members.begin(), members.end(), moves_data)) {
        return {};
    }
    if (first_end(members, everyone) > members[*latest(members, everyone)].begin) {
        return all_for_the_last(members);
    }
    const std::optional<uint32_t> causer = latest_sender(members);
    if (!causer) {
        return {};
    }
    return waiting_for(members, *causer, [&](uint32_t rank) {
        return rank == *causer ||
               (members[rank].received && members[rank].begin < members[*causer].begin);
    });
}

std::vector<Role> one_to_all(Members members, uint32_t root) {
    if (root >= members.size() || !members[root].sent) {
        return {};
    }
    const auto is_early = [&](uint32_t rank) {
        return members[rank].received && members[rank].begin < members[root].begin;
    };
    std::vector<Role> roles = waiting_for(members, root, is_early);
    if (!roles.empty()) {
        roles.push_back(role_of(members, root, root, first_end(members, is_early)));
    }
    return roles;
}

std::vector<Role> all_to_one(Members members, uint32_t root) {
    const std::optional<uint32_t> causer = latest_sender(members);
    if (root >= members.size() || !members[root].received || !causer ||
        members[root].begin >= members[*causer].begin) {
        return {};
    }
    return waiting_for(members, *causer,
                       [&](uint32_t rank) { return rank == root || rank == *causer; });
}

std::vector<Role> prefix(Members members) {
    std::vector<Role> roles;
    std::optional<uint32_t> causer;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        const Member& member = members[rank];
        if (member.sent && (!causer || member.begin > members[*causer].begin)) {
            causer = rank;
        }
        if (causer && (member.sent || member.received)) {
            roles.push_back(role_of(members, rank, *causer, member.end));
        }
    }
    return roles;
}

std::vector<Role> without_waits(std::vector<Role> roles) {
    for (Role& role : roles) {
        role.wait = 0;
    }
    return roles;
}

Synchronisation blocking(const Operation& operation) {
    const Members members = operation.members;
    switch (operation.op) {
    case CollectiveOp::Barrier:
        return {"mpi_barrier_wait"_metric, "mpi_barrier_completion"_metric,
                all_for_the_last(members)};
    case CollectiveOp::Allreduce:
    case CollectiveOp::Allgather:
    case CollectiveOp::Allgatherv:
    case CollectiveOp::Alltoall:
    case CollectiveOp::ReduceScatter:
    case CollectiveOp::ReduceScatterBlock:
        return {"mpi_wait_nxn"_metric, "mpi_nxn_completion"_metric, all_to_all(members)};
    case CollectiveOp::Bcast:
    case CollectiveOp::Scatter:
    case CollectiveOp::Scatterv:
        return {"mpi_latebroadcast"_metric, none<MetricId>, one_to_all(members, operation.root)};
    case CollectiveOp::Reduce:
    case CollectiveOp::Gather:
    case CollectiveOp::Gatherv:
        return {"mpi_earlyreduce"_metric, none<MetricId>, all_to_one(members, operation.root)};
    case CollectiveOp::Scan:
    case CollectiveOp::Exscan:
        return {"mpi_earlyscan"_metric, none<MetricId>, prefix(members)};
    default:
        return {};
    }
}

}  // namespace

Synchronisation synchronisation_of(const Operation& operation) {
    switch (operation.kind) {
    case Series::Kind::Init:
        return {none<MetricId>, "mpi_init_completion"_metric,
                without_waits(all_for_the_last(operation.members))};
    case Series::Kind::Finalize:
        return {"mpi_finalize_wait"_metric, none<MetricId>, all_for_the_last(operation.members)};
    case Series::Kind::Blocking:
        return blocking(operation);
    }
    return {};
}

}  // namespace waitscope::analysis
