#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// Brings the members' records of each collective operation together in one partition, and charges
// the operation's counts and waits to them. Consumes the timelines' collectives.
void match_collectives(Partition& partition);

}  // namespace waitscope::analysis
