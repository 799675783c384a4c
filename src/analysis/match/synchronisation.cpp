#include "analysis/match/synchronisation.h"

#include <algorithm>
#include <optional>

namespace waitscope::analysis {
namespace {

using trace::CollectiveOp;
using Participants = std::span<const Participant>;

constexpr auto everyone = [](uint32_t /*rank*/) { return true; };

// The last to arrive of those that `counts` accepts; the lowest rank on a tie.
template <class Counts>
std::optional<uint32_t> latest(Participants members, Counts&& counts) {
    std::optional<uint32_t> last;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        if (counts(rank) && (!last || members[rank].begin > members[*last].begin)) {
            last = rank;
        }
    }
    return last;
}

std::optional<uint32_t> latest_sender(Participants members) {
    return latest(members, [&](uint32_t rank) { return members[rank].sent; });
}

template <class TakesPart>
Ticks first_end(Participants members, TakesPart&& takes_part) {
    Ticks first = INT64_MAX;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        first = takes_part(rank) ? std::min(first, members[rank].end) : first;
    }
    return first;
}

Role role_of(Participants members, uint32_t rank, uint32_t causer, Ticks first_to_leave) {
    const Participant& member = members[rank];
    const Ticks released = std::min(members[causer].begin, member.end);
    return {rank, causer, std::max<Ticks>(0, released - member.begin),
            std::max<Ticks>(0, member.end - std::max(first_to_leave, released))};
}

template <class TakesPart>
std::vector<Role> waiting_for(Participants members, uint32_t causer, TakesPart&& takes_part) {
    const Ticks first_to_leave = first_end(members, takes_part);
    std::vector<Role> roles;
    roles.reserve(members.size());
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        if (takes_part(rank)) {
            roles.push_back(role_of(members, rank, causer, first_to_leave));
        }
    }
    return roles;
}

std::vector<Role> all_for_the_last(Participants members) {
    return waiting_for(members, *latest(members, everyone), everyone);
}

// If someone left before the last one came, not all depended on all: some blocks were empty, or
// the clocks disagree. Then only the receivers wait, and for the last sender.
std::vector<Role> all_to_all(Participants members) {
    const auto moves_data = [](const Participant& member) {
        return member.sent || member.received;
    };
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

std::vector<Role> one_to_all(Participants members, uint32_t root) {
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

std::vector<Role> all_to_one(Participants members, uint32_t root) {
    const std::optional<uint32_t> causer = latest_sender(members);
    if (root >= members.size() || !members[root].received || !causer ||
        members[root].begin >= members[*causer].begin) {
        return {};
    }
    return waiting_for(members, *causer,
                       [&](uint32_t rank) { return rank == root || rank == *causer; });
}

std::vector<Role> prefix(Participants members) {
    std::vector<Role> roles;
    std::optional<uint32_t> causer;
    for (uint32_t rank = 0; rank < members.size(); ++rank) {
        const Participant& member = members[rank];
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

// For calls that MPI does not require to synchronise: only those wait that were still there when
// the last one came.
std::vector<Role> held_up(Participants members) {
    const uint32_t last = *latest(members, everyone);
    return waiting_for(members, last,
                       [&](uint32_t rank) { return members[rank].end >= members[last].begin; });
}

std::vector<Role> if_all_overlap(Participants members) {
    const bool overlap = first_end(members, everyone) >= members[*latest(members, everyone)].begin;
    return overlap ? all_for_the_last(members) : std::vector<Role>();
}

// An edge of a graph may lead one way only, so a member has not waited for a neighbour there that
// came after it left.
std::vector<Role> among_neighbours(const Operation& operation) {
    const Participants members = operation.members;
    const bool is_grid = !operation.grid.empty();
    std::vector<Role> roles;
    for (uint32_t rank = 0; rank < (is_grid ? members.size() : operation.neighbours.size());
         ++rank) {
        uint32_t causer = rank;
        for (const uint32_t neighbour : neighbours_of(operation, rank)) {
            const Ticks arrival = members[neighbour].begin;
            if (arrival > members[causer].begin && (is_grid || arrival <= members[rank].end)) {
                causer = neighbour;
            }
        }
        roles.push_back(role_of(members, rank, causer, members[rank].end));
    }
    return roles;
}

// Data flows only from one group to the other.
std::vector<Role> across_groups(const Operation& operation) {
    const Participants members = operation.members;
    const bool is_barrier = operation.op == CollectiveOp::Barrier;
    const auto in_first = [&](uint32_t rank) { return rank < operation.first_group_size; };
    std::vector<Role> roles;
    for (const bool first : {true, false}) {
        const std::optional<uint32_t> causer = latest(members, [&](uint32_t rank) {
            return in_first(rank) != first && (is_barrier || members[rank].sent);
        });
        for (uint32_t rank = 0; causer && rank < members.size(); ++rank) {
            if (in_first(rank) == first && (is_barrier || members[rank].received)) {
                roles.push_back(role_of(members, rank, *causer, members[rank].end));
            }
        }
    }
    return roles;
}

Synchronisation in_pairs(MetricId metric, std::vector<Role> roles) {
    return {metric, none<MetricId>, std::move(roles), false};
}

Synchronisation within_group(const Operation& operation) {
    const Participants members = operation.members;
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
    case CollectiveOp::Alltoallv:
    case CollectiveOp::Alltoallw:
        return {"mpi_alltoallv_wait"_metric, none<MetricId>, held_up(members)};
    case CollectiveOp::Bcast:
    case CollectiveOp::Scatter:
    case CollectiveOp::Scatterv:
        return in_pairs("mpi_latebroadcast"_metric, one_to_all(members, operation.root));
    case CollectiveOp::Reduce:
    case CollectiveOp::Gather:
    case CollectiveOp::Gatherv:
        return in_pairs("mpi_earlyreduce"_metric, all_to_one(members, operation.root));
    case CollectiveOp::Scan:
    case CollectiveOp::Exscan:
        return in_pairs("mpi_earlyscan"_metric, prefix(members));
    default:
        return {};
    }
}

bool creates(CollectiveOp op) {
    return op == CollectiveOp::CreateHandle || op == CollectiveOp::Allocate ||
           op == CollectiveOp::CreateHandleAndAllocate;
}

Synchronisation on_communicator(const Operation& operation) {
    if (operation.op >= CollectiveOp::CreateHandle) {
        const bool counts = creates(operation.op) && operation.call != CallKind::Init;
        return {"mpi_comm_create_wait"_metric, none<MetricId>,
                counts ? held_up(operation.members) : std::vector<Role>()};
    }
    if (operation.call == CallKind::Neighbours) {
        return in_pairs("mpi_neighbor_wait"_metric, among_neighbours(operation));
    }
    if (operation.first_group_size < operation.members.size()) {
        const bool is_barrier = operation.op == CollectiveOp::Barrier;
        return in_pairs(
            is_barrier ? "mpi_intercomm_barrier_wait"_metric : "mpi_intercomm_wait"_metric,
            across_groups(operation));
    }
    return within_group(operation);
}

MetricId window_metric(const Operation& operation) {
    if (operation.call == CallKind::WinFence) {
        return "mpi_rma_wait_at_fence"_metric;
    }
    return creates(operation.op) ? "mpi_rma_wait_at_create"_metric : "mpi_rma_wait_at_free"_metric;
}

}  // namespace

// MPI numbers the ranks of a grid row by row.
std::vector<uint32_t> neighbours_of(const Operation& operation, uint32_t rank) {
    if (operation.grid.empty()) {
        return rank < operation.neighbours.size() ? operation.neighbours[rank]
                                                  : std::vector<uint32_t>();
    }
    std::vector<uint32_t> neighbours;
    auto stride = static_cast<uint32_t>(operation.members.size());
    for (const auto& [size, is_periodic] : operation.grid) {
        stride /= size;
        const uint32_t position = rank / stride % size;
        for (const uint32_t other : {position + size - 1, position + size + 1}) {
            if (is_periodic || other / size == 1) {
                neighbours.push_back(rank - position * stride + other % size * stride);
            }
        }
    }
    return neighbours;
}

Synchronisation synchronisation_of(const Operation& operation) {
    const Participants members = operation.members;
    switch (operation.series.kind) {
    case Series::Kind::Init:
        return {none<MetricId>, "mpi_init_completion"_metric,
                without_waits(all_for_the_last(members))};
    case Series::Kind::Finalize:
        return {"mpi_finalize_wait"_metric, none<MetricId>, all_for_the_last(members)};
    case Series::Kind::Blocking:
        return on_communicator(operation);
    case Series::Kind::NonBlocking:
        return in_pairs("mpi_icollective_wait"_metric, on_communicator(operation).roles);
    case Series::Kind::File:
        return {operation.op >= CollectiveOp::CreateHandle ? "mpi_file_open_wait"_metric
                                                           : "mpi_file_wait"_metric,
                none<MetricId>, held_up(members)};
    case Series::Kind::Window:
        return {window_metric(operation), none<MetricId>, if_all_overlap(members)};
    }
    return {};
}

}  // namespace waitscope::analysis
