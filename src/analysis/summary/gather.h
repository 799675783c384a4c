#pragma once

#include "analysis/ledger.h"
#include "analysis/result.h"
#include "analysis/tables/locations.h"

// Collects what the partitions found. Only the first partition gets the whole of it.
namespace waitscope::analysis {

profile::Profile gather_profile(const Partition& partition, const RegionCatalog& regions,
                                const Calls& calls, const Ledgers& ledgers);

trace::Problems gather_problems(const Partition& partition, const ProblemTable& problems,
                                trace::Problems archive_problems);

RunFacts gather_run_facts(const Partition& partition, const Locations& locations,
                          const Calls& calls);

// From the first event of the trace to its last, on all partitions.
struct TraceExtent {
    Ticks first = 0;
    Ticks last = 0;
};

TraceExtent extent_of_trace(const Partition& partition, const Locations& locations,
                            const Calls& calls);

// A counter keeps its name, unless a built-in metric has it.
std::vector<profile::Metric> metrics_of_counters(const Definitions& definitions);

}  // namespace waitscope::analysis
