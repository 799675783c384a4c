#pragma once

#include "analysis/causes/critical_path.h"

namespace waitscope::analysis {

// Charges the critical path, its imbalance, and its impact on all threads.
void charge_critical_path(Partition& partition, const std::vector<CriticalTimes>& critical,
                          size_t call_paths);

}  // namespace waitscope::analysis
