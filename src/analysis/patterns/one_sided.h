#pragma once

#include "analysis/ledger.h"
#include "analysis/match/epochs.h"
#include "analysis/tables/waits.h"

namespace waitscope::analysis {

// The waits in epochs of fences, and of posts and starts. `collective_waits` has those at the
// fences themselves.
WaitTables find_active_target_waits(const Partition& partition, const Calls& calls,
                                    const Epochs& epochs, const Table<Wait>& collective_waits,
                                    Ledgers& ledgers);

// The waits for the locks of windows.
WaitTables find_passive_target_waits(const Partition& partition, const Calls& calls,
                                     const Epochs& epochs);

// A wait from the Enter of the record's call until `until`, for the call that sent the notice.
inline Wait epoch_wait(const Calls& calls, const OneSided& record, MetricId metric, Ticks until,
                       const EpochNotice& cause) {
    const Call& call = calls.at(record.at);
    return pair_wait(metric, std::min(until, call.leave) - call.enter, record.at.point, call.leave,
                     cause.at, cause.leave);
}

}  // namespace waitscope::analysis
