#pragma once

#include "analysis/causes/critical_times.h"
#include "analysis/ledger.h"

namespace waitscope::analysis {

// Charges the critical path, its imbalance, and its impact on all threads.
void charge_critical_path(const Partition& partition, const Locations& locations,
                          const Calls& calls, const Table<Wait>& waits,
                          const ByLocation<CriticalTimes>& critical, Ledgers& ledgers);

}  // namespace waitscope::analysis
