#pragma once

#include "analysis/hang/standstill.h"
#include "analysis/tables/locations.h"

namespace waitscope::analysis {

// If the trace ends before its threads have, says who was waiting for whom. Only the first
// partition gets the answer, and the problem if they hang.
Standstill diagnose_hang(const Partition& partition, const RegionCatalog& regions,
                         const Locations& locations, const Calls& calls,
                         const Table<Envelope>& unreceived, trace::Problems& problems);

// Of a snapshot's problems, takes out those that come from its edges.
void drop_problems_of_edges(const Definitions& definitions, std::vector<trace::Problem>& problems);

}  // namespace waitscope::analysis
