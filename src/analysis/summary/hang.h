#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/locations.h"

namespace waitscope::analysis {

// If the trace ends with locations inside blocking calls, says who was waiting for whom. The
// problem goes to the first partition's `problems`.
void diagnose_hang(const Partition& partition, const RegionCatalog& regions,
                   const Locations& locations, const Calls& calls,
                   const Table<Envelope>& unreceived, trace::Problems& problems);

}  // namespace waitscope::analysis
