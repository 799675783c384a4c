#pragma once

#include "analysis/causes/propagation.h"

namespace waitscope::analysis {

// Charges idle OpenMP threads, and their cost to the serial code of their masters. Returns the
// waits that prolonged that code, for each of the partition's locations.
std::vector<std::vector<IdleRange>> charge_idle_threads(Partition& partition, const Debts& debts);

// Charges each wait to the work that caused it, and divides point-to-point waits into their
// classes.
void charge_delay_costs(Partition& partition, const Debts& debts, const Propagation& propagation,
                        size_t call_paths);

}  // namespace waitscope::analysis
