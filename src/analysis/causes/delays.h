#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/delays.h"
#include "analysis/tables/locations.h"
#include "analysis/tables/members.h"

namespace waitscope::analysis {

// Works out, for each wait, what its causer did more than its waiter since the two were in step.
Delays find_delays(const Partition& partition, const Locations& locations, const Calls& calls,
                   const WaitTables& waits, const Subsets& subsets);

}  // namespace waitscope::analysis
