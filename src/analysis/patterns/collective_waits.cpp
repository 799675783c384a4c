#include "analysis/patterns/collective_waits.h"

namespace waitscope::analysis {
namespace {

void count(const Collective& collective, CallPathId path, Ledger& ledger) {
    const bool sent = collective.bytes_sent > 0;
    MetricId kind = sent ? "comms_csrc"_metric : "syncs_coll"_metric;
    if (collective.bytes_received > 0) {
        kind = sent ? "comms_cxch"_metric : "comms_cdst"_metric;
    }
    ledger.charge(kind, path, 1);
    ledger.charge("bytes_cout"_metric, path, collective.bytes_sent);
    ledger.charge("bytes_cin"_metric, path, collective.bytes_received);
}

void add_blocking(const Member& member, const SyncPoint& at, WaitTables& found) {
    if (member.waited > 0) {
        found.waits[at.location].push_back(
            {.duration = member.waited,
             .point = at.point,
             .cause = member.cause,
             .metric = member.wait_metric,
             .since = member.is_mutual ? Wait::Since::Collective : Wait::Since::Pair,
             .tail = member.completion,
             .cause_tail = member.cause_completion,
             .instance = member.instance});
    }
    if (member.is_mutual) {
        found.meetings[at.location].push_back({at.point, member.partners, member.completion});
    }
}

}  // namespace

CollectiveWaits find_collective_waits(const Partition& partition, const Calls& calls,
                                      const Table<Collective>& collectives,
                                      const Table<Member>& members, Ledgers& ledgers) {
    CollectiveWaits found{WaitTables(partition), Table<ReadyRequest>(partition)};
    partition.for_each_location([&](LocationId location) {
        RowRef<Member> next = members[location].begin();
        for (const Collective& collective : collectives[location]) {
            const Member& member = *next++;
            const CallPathId path = calls[location].path_of(collective.completion);
            const bool is_request = collective.series.kind == Series::Kind::NonBlocking;
            const bool is_counted = collective.series.kind == Series::Kind::Blocking ||
                                    (is_request && partition.finds_all());
            if (is_counted && !calls[location].is_left_out(collective.completion.call)) {
                count(collective, path, ledgers[location]);
            }
            if (member.completion_metric != none<MetricId>) {
                ledgers[location].charge(member.completion_metric, path, member.completion);
            }
            if (!is_request) {
                add_blocking(member, {location, collective.completion}, found.blocking);
            } else if (member.waited > 0) {
                found.requests[location].push_back({member.cause_begin, member.cause_begin,
                                                    collective.completion, member.cause,
                                                    member.wait_metric});
            }
        }
    });
    return found;
}

}  // namespace waitscope::analysis
