#include "analysis/match/collectives.h"

#include <algorithm>
#include <mutex>

#include "analysis/match/operations.h"

namespace waitscope::analysis {
namespace {

struct Outcome {
    Wait wait;
    Partners partners;  // Unless the wait is a pair's.
    MetricId completion_metric;
};

void count(Timeline& timeline, const Collective& collective) {
    const bool sent = collective.bytes_sent > 0;
    MetricId kind = sent ? "comms_csrc"_metric : "syncs_coll"_metric;
    if (collective.bytes_received > 0) {
        kind = sent ? "comms_cxch"_metric : "comms_cdst"_metric;
    }
    timeline.charge(kind, collective.completion, 1);
    timeline.charge("bytes_cout"_metric, collective.completion, collective.bytes_sent);
    timeline.charge("bytes_cin"_metric, collective.completion, collective.bytes_received);
}

// Hands out the results of the operations that one location hosts.
class Host {
public:
    Host(const Partition& partition, Timeline& timeline, Mail<Outcome>& outcomes,
         Dependencies& dependencies)
        : partition_(partition),
          timeline_(timeline),
          outcomes_(outcomes),
          dependencies_(dependencies) {}

    void examine(const HostedOperation& hosted) {
        const Operation& operation = hosted.operation;
        const Membership membership(partition_.definitions(), operation.series);
        const Synchronisation sync = synchronisation_of(operation);
        const bool is_new =
            sync.wait_metric != none<MetricId> &&
            profile::spec_of(sync.wait_metric).relation == profile::Relation::NewWait;
        if (is_new && !partition_.finds_all()) {
            return;
        }
        if (operation.call == CallKind::Neighbours && operation.grid.empty() &&
            operation.neighbours.empty()) {
            timeline_.problems.note(ProblemKind::MissingRecords, [&] {
                return membership.describe(hosted.sequence) + ", whose neighbours are not defined";
            });
        }
        for (const Role& role : sync.roles) {
            if (sync.is_binding() &&
                operation.members[role.member].end < operation.members[role.causer].begin) {
                timeline_.problems.note(ProblemKind::ClockViolation,
                                        [&] { return membership.describe(hosted.sequence); });
            }
        }
        if (operation.series.kind == Series::Kind::NonBlocking) {
            post_dependencies(operation.members, sync);
        } else if (!sync.roles.empty()) {
            post_outcomes(operation.members, sync,
                          partners_of(operation.members, sync, membership));
        }
    }

    const Subsets& subsets() const { return subsets_; }

private:
    Partners partners_of(std::span<const Member> members, const Synchronisation& sync,
                         const Membership& membership) {
        if (!sync.is_mutual || sync.roles.size() == members.size()) {
            return membership.as_partners();
        }
        const uint64_t subset = uint64_t{raw(timeline_.location)} << 32 | subset_count_++;
        for (const Role& role : sync.roles) {
            subsets_.push_back({subset, partition_.process_of(members[role.member].location)});
        }
        return {Partners::Kind::Subset, subset};
    }

    void post_dependencies(std::span<const Member> members, const Synchronisation& sync) {
        for (const Role& role : sync.roles) {
            const Member& member = members[role.member];
            const Member& causer = members[role.causer];
            if (role.wait > 0) {
                dependencies_.post(member.location, {causer.begin,
                                                     causer.begin,
                                                     member.completion,
                                                     {causer.location, causer.start},
                                                     sync.wait_metric});
            }
        }
    }

    void post_outcomes(std::span<const Member> members, const Synchronisation& sync,
                       Partners partners) {
        completions_.assign(members.size(), 0);
        const Role* longest = &sync.roles.front();
        double total = 0;
        for (const Role& role : sync.roles) {
            completions_[role.member] = role.completion;
            longest = role.wait > longest->wait ? &role : longest;
            total += static_cast<double>(role.wait);
        }
        for (const Role& role : sync.roles) {
            const Member& causer = members[role.causer];
            const Wait wait{role.wait,
                            members[role.member].completion,
                            {causer.location, causer.start},
                            sync.wait_metric,
                            sync.is_mutual ? Wait::Since::Collective : Wait::Since::Pair,
                            0,
                            {},
                            role.completion,
                            completions_[role.causer],
                            &role == longest ? static_cast<Ticks>(std::min(total, 0x1p62)) : 0};
            outcomes_.post(members[role.member].location, {wait, partners, sync.completion_metric});
        }
    }

    const Partition& partition_;
    Timeline& timeline_;
    Mail<Outcome>::Outbox outcomes_;
    Dependencies::Outbox dependencies_;
    Subsets subsets_;
    uint32_t subset_count_ = 0;
    std::vector<Ticks> completions_;
};

void take_outcomes(const Partition& partition, Timeline& timeline,
                   const std::vector<Outcome>& outcomes) {
    for (const Collective& collective : timeline.collectives) {
        const Series::Kind kind = collective.series.kind;
        if (kind == Series::Kind::Blocking ||
            (kind == Series::Kind::NonBlocking && partition.finds_all())) {
            count(timeline, collective);
        }
    }
    for (const Outcome& outcome : outcomes) {
        const Wait& wait = outcome.wait;
        if (wait.duration > 0) {
            timeline.add_wait(wait);
        }
        if (wait.since == Wait::Since::Collective) {
            timeline.sync_points.push_back({wait.point, outcome.partners, wait.tail});
        }
        if (outcome.completion_metric != none<MetricId>) {
            timeline.charge(outcome.completion_metric, wait.point, wait.tail);
        }
    }
}

}  // namespace

Subsets match_collectives(Partition& partition, Dependencies& dependencies) {
    Mail<Outcome> outcomes(partition);
    Subsets subsets;
    std::mutex mutex;
    assemble_operations(partition, Leftovers::Report, [&](Timeline& timeline, auto operations) {
        Host host(partition, timeline, outcomes, dependencies);
        for (const HostedOperation& operation : operations) {
            host.examine(operation);
        }
        const std::lock_guard lock(mutex);
        subsets.insert(subsets.end(), host.subsets().begin(), host.subsets().end());
    });
    outcomes.deliver();
    partition.for_each_timeline([&](Timeline& timeline) {
        take_outcomes(partition, timeline, outcomes.take(timeline.location));
    });
    subsets = partition.exchange().join(subsets);
    std::sort(subsets.begin(), subsets.end());
    return subsets;
}

}  // namespace waitscope::analysis
