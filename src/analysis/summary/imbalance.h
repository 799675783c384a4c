#pragma once

#include "analysis/ledger.h"

namespace waitscope::analysis {

// Charges how far each thread's computation in each call path is from the mean: over all threads in
// threaded code, and over all processes elsewhere.
void charge_imbalance(const Partition& partition, const Calls& calls, Ledgers& ledgers,
                      ProblemTable& problems);

}  // namespace waitscope::analysis
