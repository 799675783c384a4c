#include "analysis/match/collectives.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "analysis/match/membership.h"
#include "analysis/match/operations.h"
#include "analysis/scatter.h"

namespace waitscope::analysis {
namespace {

// Tells the members of the operations that one location hosts their parts.
class Host {
public:
    Host(const Partition& partition, Scatter<Member>::Outbox& outbox, trace::Problems& problems)
        : partition_(partition), outbox_(outbox), problems_(problems) {}

    void examine(const Operation& operation) {
        const Membership membership(partition_.definitions(), operation.series);
        const Synchronisation sync = synchronisation_of(operation);
        const bool is_new =
            sync.wait_metric != none<MetricId> &&
            profile::spec_of(sync.wait_metric).relation == profile::Relation::NewWait;
        rows_.assign(operation.members.size(), {.sequence = operation.sequence});
        if (!is_new || partition_.finds_all()) {
            check(operation, sync, membership);
            fill_rows(operation.members, sync, partners_of(operation.members, sync, membership));
        }
        for (size_t rank = 0; rank < rows_.size(); ++rank) {
            outbox_.set(operation.members[rank].location, operation.members[rank].index,
                        rows_[rank]);
        }
    }

    const std::set<SubsetMember>& subsets() const { return subsets_; }

private:
    void check(const Operation& operation, const Synchronisation& sync,
               const Membership& membership) {
        if (operation.call == CallKind::Neighbours && operation.grid.empty() &&
            operation.neighbours.empty()) {
            problems_.note(ProblemKind::MissingRecords, [&] {
                return membership.describe(operation.sequence) +
                       ", whose neighbours are not defined";
            });
        }
        for (const Role& role : sync.roles) {
            if (operation.members[role.member].end < operation.members[role.causer].begin &&
                sync.is_binding()) {
                problems_.note(ProblemKind::ClockViolation,
                               [&] { return membership.describe(operation.sequence); });
            }
        }
    }

    // A subset is named by a hash of its processes, so that one which recurs is kept once.
    Partners partners_of(std::span<const Participant> members, const Synchronisation& sync,
                         const Membership& membership) {
        if (!sync.is_mutual || sync.roles.empty() || sync.roles.size() == members.size()) {
            return membership.as_partners();
        }
        std::vector<ProcessId> processes;
        for (const Role& role : sync.roles) {
            processes.push_back(partition_.process_of(members[role.member].location));
        }
        const std::string_view bytes(reinterpret_cast<const char*>(processes.data()),
                                     processes.size() * sizeof(ProcessId));
        const uint64_t subset = std::hash<std::string_view>()(bytes) & Partners::largest_id;
        if (!subsets_.contains({subset, processes.front()})) {
            for (const ProcessId process : processes) {
                subsets_.insert({subset, process});
            }
        }
        return {Partners::Kind::Subset, subset};
    }

    void fill_rows(std::span<const Participant> members, const Synchronisation& sync,
                   Partners partners) {
        const Role* longest = nullptr;
        double total = 0;
        for (const Role& role : sync.roles) {
            const Participant& causer = members[role.causer];
            Member& row = rows_[role.member];
            row = {row.sequence,           sync.wait_metric,
                   sync.completion_metric, {causer.location, causer.start},
                   sync.is_mutual,         partners,
                   causer.begin,           role.wait,
                   role.completion};
            longest = longest == nullptr || role.wait > longest->wait ? &role : longest;
            total += static_cast<double>(role.wait);
        }
        for (const Role& role : sync.roles) {
            rows_[role.member].cause_completion = rows_[role.causer].completion;
        }
        if (longest != nullptr) {
            rows_[longest->member].instance = static_cast<Ticks>(std::min(total, 0x1p62));
        }
    }

    const Partition& partition_;
    Scatter<Member>::Outbox& outbox_;
    trace::Problems& problems_;
    std::set<SubsetMember> subsets_;
    std::vector<Member> rows_;  // Of one operation, by rank.
};

}  // namespace

Members match_collectives(const Partition& partition, const Calls& calls,
                          const Table<Collective>& collectives, ProblemTable& problems) {
    const Table<Arrival> arrivals = gather_at_hosts(partition, calls, collectives);
    Scatter<Member> rows(partition, collectives);
    std::set<SubsetMember> own_subsets;
    std::mutex mutex;
    partition.for_each_location([&](LocationId location) {
        Scatter<Member>::Outbox outbox(rows);
        Host host(partition, outbox, problems[location]);
        for_each_operation(partition.definitions(), arrivals[location], problems[location],
                           [&](const Operation& operation) { host.examine(operation); });
        outbox.flush();
        const std::lock_guard lock(mutex);
        own_subsets.insert(host.subsets().begin(), host.subsets().end());
    });
    Subsets subsets = partition.exchange().join(Subsets(own_subsets.begin(), own_subsets.end()));
    std::sort(subsets.begin(), subsets.end());
    subsets.erase(std::unique(subsets.begin(), subsets.end()), subsets.end());
    return {rows.deliver(), std::move(subsets)};
}

}  // namespace waitscope::analysis
