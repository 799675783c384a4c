#pragma once

#include "analysis/ledger.h"
#include "analysis/tables/calls.h"
#include "analysis/tables/locations.h"
#include "analysis/tables/waits.h"

namespace waitscope::analysis {

// Joins what the searches have found, in order of their points. Gives each wait its call path and
// its start, and charges it.
WaitTables merge_waits(const Partition& partition, const Locations& locations, const Calls& calls,
                       std::vector<WaitTables> found, Ledgers& ledgers);

}  // namespace waitscope::analysis
