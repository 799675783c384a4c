#pragma once

#include <vector>

#include "analysis/partition.h"

namespace waitscope::analysis {

// A location's time on the critical path, by its own call paths. Empty if it has none.
using CriticalTimes = IdVector<LocalPathId, Ticks>;

// Walks back from the end of the run, changing location at each wait. Returns the times of each of
// the partition's locations, whose waits must be in order.
std::vector<CriticalTimes> find_critical_path(Partition& partition);

}  // namespace waitscope::analysis
