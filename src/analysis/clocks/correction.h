#pragma once

#include "analysis/clocks/observe.h"
#include "analysis/clocks/time_map.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// Counts the violations that matching has found, in all partitions.
uint64_t count_violations(const Partition& partition, const ProblemTable& problems);

// True if there are violations, or several hosts whose clocks nobody has measured.
bool needs_correction(const Partition& partition, const Locations& locations, uint64_t violations);

// The trace must be scanned anew with the maps that this returns.
TimeMaps correct_clocks(const ClockTables& tables, ClockFacts& facts);

}  // namespace waitscope::analysis
