#pragma once

#include "analysis/partition.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// For each pattern that occurs. Only the first partition gets the worst instances.
std::vector<PatternStatistics> measure_patterns(const Partition& partition);

}  // namespace waitscope::analysis
