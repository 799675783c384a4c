#pragma once

#include "analysis/ledger.h"
#include "analysis/tables/calls.h"
#include "analysis/tables/mpi.h"
#include "analysis/tables/waits.h"

// A call that completes several requests waits for all of them at once, so their waits must not add
// up. The other patterns only say when each request was ready, and the waits are settled per call.
namespace waitscope::analysis {

struct ReadyRequest {
    Ticks ready;  // When the other side began its part.
    Ticks cause_leave;
    LocalPoint point;
    SyncPoint cause;
    MetricId metric;  // For time in a call that blocks; none if only probes and tests count.
    bool has_data = false;
    uint32_t order = 0;  // The higher wins a tie.
};

// Late senders take precedence in a call that they share with other requests. They must be in order
// of their calls.
WaitTables find_request_waits(const Partition& partition, const Calls& calls,
                              const Table<Polls>& polls, const Table<Wait>& late_senders,
                              std::vector<Table<ReadyRequest>> requests, Ledgers& ledgers);

}  // namespace waitscope::analysis
