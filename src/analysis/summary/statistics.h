#pragma once

#include "analysis/result.h"

namespace waitscope::analysis {

// For each pattern that occurs.
std::vector<PatternStatistics> measure_patterns(const Partition& partition,
                                                const Table<Wait>& waits);

}  // namespace waitscope::analysis
