#include "analysis/match/operations.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/mail.h"
#include "analysis/match/membership.h"
#include "analysis/match/process_order.h"

namespace waitscope::analysis {
namespace {

// Spreading a series over all locations shares the work out even if there is just one series.
LocationId host_of(const Partition& partition, const Arrival& arrival) {
    const uint64_t spread = (uint64_t{arrival.series.id} + arrival.sequence) * 0x9e3779b1U;
    return id_at<LocationId>(spread % partition.definitions().locations.size());
}

Participant participant_of(const Collective& collective, LocationId thread, uint32_t index) {
    return {collective.begin,
            collective.end,
            thread,
            index,
            collective.start,
            collective.completion,
            collective.bytes_sent > 0,
            collective.bytes_received > 0};
}

void announce(const Partition& partition, const Calls& calls, const Table<Collective>& collectives,
              ProcessId process, Outbox<Arrival>& outbox) {
    FlatMap<Series, uint32_t> sequences;
    const auto post = [&](LocationId thread, uint32_t index) {
        const Collective& collective = collectives[thread][index];
        const Membership membership(partition.definitions(), collective.series);
        if (!membership.is_searched()) {
            return;
        }
        const Arrival arrival{collective.series,
                              collective.sequence != no_sequence ? collective.sequence
                                                                 : sequences[collective.series]++,
                              membership.rank_of(process),
                              participant_of(collective, thread, index),
                              membership.root_of(collective.root),
                              collective.op,
                              collective.is_with_neighbours
                                  ? CallKind::Neighbours
                                  : calls[thread].traits_of(collective.start).kind};
        outbox.post(host_of(partition, arrival), arrival);
    };
    for_each_in_process(
        partition, collectives, process, [](const Collective& each) { return each.begin; }, post);
}

bool is_same_operation(const Arrival& a, const Arrival& b) {
    return a.sequence == b.sequence && a.series == b.series;
}

bool comes_first(const Arrival& a, const Arrival& b) {
    if (a.series != b.series) {
        return std::tie(a.series.kind, a.series.gaps, a.series.id) <
               std::tie(b.series.kind, b.series.gaps, b.series.id);
    }
    return std::tie(a.sequence, a.rank, a.member.location) <
           std::tie(b.sequence, b.rank, b.member.location);
}

// Why the arrivals cannot be those of one operation, or nothing.
std::string defect_of(const Membership& membership, Rows<Arrival> arrivals) {
    if (arrivals.size() != membership.size() || arrivals.back().rank == Membership::outsider) {
        return fmt::format("has {} of {} members", arrivals.size(), membership.size());
    }
    const auto differs = [op = arrivals.front().op](const Arrival& arrival) {
        return arrival.op != op;
    };
    if (std::any_of(arrivals.begin(), arrivals.end(), differs)) {
        return "is not the same operation on all members";
    }
    return {};
}

}  // namespace

Table<Arrival> gather_at_hosts(const Partition& partition, const Calls& calls,
                               const Table<Collective>& collectives) {
    Table<Arrival> arrivals =
        mail_from_processes<Arrival>(partition, [&](ProcessId process, auto& outbox) {
            announce(partition, calls, collectives, process, outbox);
        });
    partition.for_each_location([&](LocationId host) {
        store::sort(arrivals[host],
                    [](const Arrival& a, const Arrival& b) { return comes_first(a, b); });
    });
    return arrivals;
}

void for_each_operation(const Definitions& definitions, const Column<Arrival>& arrivals,
                        trace::Problems& problems,
                        const std::function<void(const Operation&)>& visit) {
    std::vector<Participant> members;
    store::for_each_run(arrivals, is_same_operation, [&](Rows<Arrival> rows) {
        const Arrival& first = rows.front();
        const Membership membership(definitions, first.series);
        if (const std::string defect = defect_of(membership, rows); !defect.empty()) {
            problems.note(ProblemKind::UnmatchedCollective,
                          [&] { return membership.describe(first.sequence) + " " + defect; });
            return;
        }
        members.clear();
        for (const Arrival& arrival : rows) {
            members.push_back(arrival.member);
        }
        visit({first.series, first.sequence, first.op, first.call, first.root, members,
               membership.first_group_size(), membership.grid(), membership.neighbours()});
    });
}

}  // namespace waitscope::analysis
