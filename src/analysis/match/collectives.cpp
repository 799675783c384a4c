#include "analysis/match/collectives.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/mail.h"
#include "analysis/match/membership.h"
#include "analysis/patterns/collective.h"

namespace waitscope::analysis {
namespace {

// One member's record of an operation, on its way to where the operation is put together.
struct Arrival {
    Series series;
    uint32_t sequence;
    uint32_t rank;
    Member member;
    uint32_t root;
    trace::CollectiveOp op;

    auto key() const { return std::tie(series, sequence, rank); }
};

struct Outcome {
    Wait wait;
    Ticks completion;
    MetricId completion_metric;
};

void count(Timeline& timeline, const Collective& collective) {
    if (collective.series.kind != Series::Kind::Blocking) {
        return;
    }
    const bool sent = collective.bytes_sent > 0;
    MetricId kind = sent ? "comms_csrc"_metric : "syncs_coll"_metric;
    if (collective.bytes_received > 0) {
        kind = sent ? "comms_cxch"_metric : "comms_cdst"_metric;
    }
    timeline.charge(kind, collective.point, 1);
    timeline.charge("bytes_cout"_metric, collective.point, collective.bytes_sent);
    timeline.charge("bytes_cin"_metric, collective.point, collective.bytes_received);
}

// The location that puts an operation together. Spreading a series over all locations shares the
// work out even where a program uses one communicator.
LocationId host_of(const Partition& partition, const Arrival& arrival) {
    const uint64_t spread = uint64_t{arrival.series.id} * 0x9e3779b9U + arrival.sequence;
    return id_at<LocationId>(spread % partition.definitions().locations.size());
}

void announce(Partition& partition, ProcessId process, Mail<Arrival>& arrivals) {
    std::vector<std::pair<LocationId, const Collective*>> in_order;
    for (const LocationId thread : partition.locations_of(process)) {
        const auto earlier_threads = static_cast<ptrdiff_t>(in_order.size());
        for (const Collective& collective : partition[thread].collectives) {
            count(partition[thread], collective);
            in_order.emplace_back(thread, &collective);
        }
        std::inplace_merge(
            in_order.begin(), in_order.begin() + earlier_threads, in_order.end(),
            [](const auto& a, const auto& b) { return a.second->end < b.second->end; });
    }
    Mail<Arrival>::Outbox outbox(arrivals);
    FlatMap<Series, uint32_t> sequences;
    for (const auto& [thread, collective] : in_order) {
        const Membership membership(partition.definitions(), collective->series);
        if (!membership.is_searched()) {
            continue;
        }
        const Member member{collective->begin,
                            collective->end,
                            {thread, collective->point},
                            collective->bytes_sent > 0,
                            collective->bytes_received > 0};
        const Arrival arrival{collective->series,
                              sequences[collective->series]++,
                              membership.rank_of(process),
                              member,
                              membership.root_of(collective->root),
                              collective->op};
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

void examine(const Partition& partition, std::span<const Arrival> arrivals, Timeline& host,
             Mail<Outcome>::Outbox& outcomes) {
    const Arrival& first = arrivals.front();
    const Membership membership(partition.definitions(), first.series);
    const auto name = [&] { return membership.describe(first.sequence); };
    if (const std::string defect = defect_of(membership, arrivals); !defect.empty()) {
        host.problems.note(ProblemKind::UnmatchedCollective, [&] { return name() + " " + defect; });
        return;
    }
    std::vector<Member> members;
    members.reserve(arrivals.size());
    for (const Arrival& arrival : arrivals) {
        members.push_back(arrival.member);
    }
    const Synchronisation sync =
        synchronisation_of({first.series.kind, first.op, first.root, members});
    for (const Role& role : sync.roles) {
        const Member& member = members[role.member];
        const Member& causer = members[role.causer];
        if (member.end < causer.begin && first.series.kind == Series::Kind::Blocking) {
            host.problems.note(ProblemKind::ClockViolation, name);
        }
        outcomes.post(member.place.location,
                      {{role.wait, member.place.point, causer.place, sync.wait_metric},
                       role.completion,
                       sync.completion_metric});
    }
}

void examine_hosted(const Partition& partition, std::vector<Arrival> arrivals, Timeline& host,
                    Mail<Outcome>& outcomes) {
    std::sort(arrivals.begin(), arrivals.end(),
              [](const Arrival& a, const Arrival& b) { return a.key() < b.key(); });
    Mail<Outcome>::Outbox outbox(outcomes);
    for (auto first = arrivals.begin(); first != arrivals.end();) {
        const auto last = std::find_if(first, arrivals.end(), [&](const Arrival& arrival) {
            return arrival.series != first->series || arrival.sequence != first->sequence;
        });
        examine(partition, {first, last}, host, outbox);
        first = last;
    }
}

}  // namespace

void match_collectives(Partition& partition) {
    Mail<Arrival> arrivals(partition);
    partition.for_each_process([&](ProcessId process) { announce(partition, process, arrivals); });
    arrivals.deliver();

    Mail<Outcome> outcomes(partition);
    partition.for_each_timeline([&](Timeline& host) {
        host.collectives = std::vector<Collective>();
        examine_hosted(partition, arrivals.take(host.location), host, outcomes);
    });
    outcomes.deliver();

    partition.for_each_timeline([&](Timeline& timeline) {
        for (const Outcome& outcome : outcomes.take(timeline.location)) {
            if (outcome.wait.duration > 0) {
                timeline.add_wait(outcome.wait);
            }
            if (outcome.completion_metric != none<MetricId>) {
                timeline.charge(outcome.completion_metric, outcome.wait.point, outcome.completion);
            }
        }
    });
}

}  // namespace waitscope::analysis
