#pragma once

#include "analysis/patterns/request_waits.h"
#include "analysis/tables/members.h"

namespace waitscope::analysis {

struct CollectiveWaits {
    WaitTables blocking;
    Table<ReadyRequest> requests;  // Of non-blocking operations.
};

// Also charges the counts of collectives, and the time that they take to complete.
CollectiveWaits find_collective_waits(const Partition& partition, const Calls& calls,
                                      const Table<Collective>& collectives,
                                      const Table<Member>& members, Ledgers& ledgers);

}  // namespace waitscope::analysis
