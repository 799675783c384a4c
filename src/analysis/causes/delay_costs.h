#pragma once

#include "analysis/causes/propagation.h"

namespace waitscope::analysis {

// Charges each wait to the work that caused it, and divides point-to-point waits into their
// classes.
void charge_delay_costs(const DelayTables& tables, const LongTermCosts& long_term,
                        Ledgers& ledgers);

}  // namespace waitscope::analysis
