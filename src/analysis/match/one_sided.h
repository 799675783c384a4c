#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// Finds the waits of one-sided epochs. Must follow the collectives, of which fences are some.
void match_one_sided(Partition& partition);

}  // namespace waitscope::analysis
