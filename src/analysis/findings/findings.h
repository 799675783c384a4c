#pragma once

#include "analysis/partition.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// Groups the waits by pattern and call path, and keeps the groups that matter. Only the first
// partition gets them.
std::vector<Finding> gather_findings(const Partition& partition, const profile::Profile& profile);

}  // namespace waitscope::analysis
