#pragma once

#include "analysis/partition.h"
#include "analysis/path_tree.h"
#include "analysis/result.h"

// Collects what the partitions found. Only the first partition gets the whole of it.
namespace waitscope::analysis {

profile::Profile gather_profile(const Partition& partition, const RegionCatalog& regions,
                                const CallTree& tree);

trace::Problems gather_problems(const Partition& partition, trace::Problems archive_problems);

RunFacts gather_run_facts(const Partition& partition);

// A counter keeps its name, unless a built-in metric has it.
std::vector<profile::Metric> metrics_of_counters(const Definitions& definitions);

}  // namespace waitscope::analysis
