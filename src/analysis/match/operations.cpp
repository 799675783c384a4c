#include "analysis/match/operations.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

// One member's record of an operation, on its way to the host.
struct Arrival {
    Series series;
    uint32_t sequence;
    uint32_t rank;
    Member member;
    uint32_t root;
    trace::CollectiveOp op;
    CallKind call;

    auto key() const {
        return std::tuple(series.kind, series.gaps, series.id, sequence, rank, member.location);
    }
};

// Spreading a series over all locations shares the work out even if there is just one series.
LocationId host_of(const Partition& partition, const Arrival& arrival) {
    const uint64_t spread = (uint64_t{arrival.series.id} + arrival.sequence) * 0x9e3779b1U;
    return id_at<LocationId>(spread % partition.definitions().locations.size());
}

void announce(const Partition& partition, ProcessId process, Mail<Arrival>& arrivals) {
    std::vector<std::pair<LocationId, const Collective*>> in_order;
    const IdRange<LocationId> threads = partition.locations_of(process);
    for (const LocationId thread : threads) {
        for (const Collective& collective : partition[thread].collectives) {
            in_order.emplace_back(thread, &collective);
        }
    }
    if (threads.size() > 1) {
        std::stable_sort(in_order.begin(), in_order.end(), [](const auto& a, const auto& b) {
            return a.second->begin < b.second->begin;
        });
    }
    Mail<Arrival>::Outbox outbox(arrivals);
    outbox.reserve(in_order.size());
    FlatMap<Series, uint32_t> sequences;
    for (const auto& [thread, collective] : in_order) {
        const Membership membership(partition.definitions(), collective->series);
        if (!membership.is_searched()) {
            continue;
        }
        const Member member{collective->begin,
                            collective->end,
                            thread,
                            collective->start,
                            collective->completion,
                            collective->bytes_sent > 0,
                            collective->bytes_received > 0};
        const Arrival arrival{collective->series,
                              collective->sequence != no_sequence ? collective->sequence
                                                                  : sequences[collective->series]++,
                              membership.rank_of(process),
                              member,
                              membership.root_of(collective->root),
                              collective->op,
                              collective->is_with_neighbours
                                  ? CallKind::Neighbours
                                  : partition[thread].traits_of(collective->start).kind};
        outbox.post(host_of(partition, arrival), arrival);
    }
}

// Why the records cannot be those of one operation, or nothing.
std::string defect_of(const Membership& membership, std::span<const Arrival> arrivals) {
    if (arrivals.size() != membership.size() || arrivals.back().rank == Membership::outsider) {
        return fmt::format("has {} of {} members", arrivals.size(), membership.size());
    }
    const auto differs = [&](const Arrival& arrival) { return arrival.op != arrivals.front().op; };
    if (std::any_of(arrivals.begin(), arrivals.end(), differs)) {
        return "is not the same operation on all members";
    }
    return {};
}

// The operations refer to `members`.
std::vector<HostedOperation> put_together(const Partition& partition, std::vector<Arrival> arrivals,
                                          std::vector<Member>& members, trace::Problems& problems) {
    std::sort(arrivals.begin(), arrivals.end(),
              [](const Arrival& a, const Arrival& b) { return a.key() < b.key(); });
    members.reserve(arrivals.size());
    std::vector<HostedOperation> operations;
    for (auto first = arrivals.begin(), last = first; first != arrivals.end(); first = last) {
        const size_t start = members.size();
        for (; last != arrivals.end() && last->series == first->series &&
               last->sequence == first->sequence;
             ++last) {
            members.push_back(last->member);
        }
        const Membership membership(partition.definitions(), first->series);
        if (const std::string defect = defect_of(membership, {first, last}); !defect.empty()) {
            problems.note(ProblemKind::UnmatchedCollective,
                          [&] { return membership.describe(first->sequence) + " " + defect; });
            continue;
        }
        operations.push_back(
            {{first->series, first->op, first->call, first->root, std::span(members).subspan(start),
              membership.first_group_size(), membership.grid(), membership.neighbours()},
             first->sequence});
    }
    return operations;
}

}  // namespace

void assemble_operations(
    Partition& partition, Leftovers leftovers,
    const std::function<void(Timeline& host, std::span<const HostedOperation>)>& visit) {
    Mail<Arrival> arrivals(partition);
    partition.for_each_process([&](ProcessId process) { announce(partition, process, arrivals); });
    arrivals.deliver();
    partition.for_each_timeline([&](Timeline& host) {
        std::vector<Member> members;
        trace::Problems ignored;
        visit(host, put_together(partition, arrivals.take(host.location), members,
                                 leftovers == Leftovers::Report ? host.problems : ignored));
    });
}

}  // namespace waitscope::analysis
