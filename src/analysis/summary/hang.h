#pragma once

#include "analysis/partition.h"
#include "analysis/path_tree.h"

namespace waitscope::analysis {

// If the trace ends with locations inside blocking calls, says who was waiting for whom. The
// problem goes to the first partition's `problems`.
void diagnose_hang(const Partition& partition, const RegionCatalog& regions, const CallTree& tree,
                   trace::Problems& problems);

}  // namespace waitscope::analysis
