#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// Charges how far each thread's computation in each call path is from the mean: over all threads in
// threaded code, and over all processes elsewhere.
void charge_imbalance(Partition& partition, size_t call_paths);

}  // namespace waitscope::analysis
