#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// Finds the waits among the threads of each process: at barriers, for locks and at joins.
void match_threads(Partition& partition);

}  // namespace waitscope::analysis
