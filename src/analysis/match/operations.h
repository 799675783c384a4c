#pragma once

#include <functional>

#include "analysis/match/synchronisation.h"
#include "analysis/tables/calls.h"

// The members of a collective operation are brought together on some location, its host.
namespace waitscope::analysis {

// One member's call of an operation.
struct Arrival {
    Series series;
    uint32_t sequence;
    uint32_t rank;
    Participant member;
    uint32_t root;
    trace::CollectiveOp op;
    CallKind call;
};

// The arrivals at the operations that each location hosts, by operation and then by rank.
Table<Arrival> gather_at_hosts(const Partition& partition, const Calls& calls,
                               const Table<Collective>& collectives);

// Shows the operations that have all their members. The others become problems.
void for_each_operation(const Definitions& definitions, const Column<Arrival>& arrivals,
                        trace::Problems& problems,
                        const std::function<void(const Operation&)>& visit);

}  // namespace waitscope::analysis
