#pragma once

#include <map>

#include "analysis/findings/finding.h"
#include "analysis/tables/calls.h"

namespace waitscope::analysis {

using CallSites = std::map<CallPathId, SourcePlace>;

// For the call paths with synchronising calls: the line from which most of their time was called,
// as far as the trace has stacks and lines. Only the first partition gets them.
CallSites gather_call_sites(const Partition& partition, const Calls& calls);

}  // namespace waitscope::analysis
