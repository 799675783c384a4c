#pragma once

#include "analysis/clocks/time_map.h"
#include "analysis/partition.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// Counts the violations that matching has found, in all partitions.
uint64_t count_violations(const Partition& partition);

// True if there are violations, or several hosts whose clocks nobody has measured.
bool needs_correction(const Partition& partition, uint64_t violations);

// Changes the times in the partition's records as it goes, so the trace must be scanned anew.
TimeMaps correct_clocks(Partition& partition, ClockFacts& facts);

}  // namespace waitscope::analysis
