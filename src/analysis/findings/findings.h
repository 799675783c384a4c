#pragma once

#include "analysis/findings/tally.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// Turns the subjects that matter into the result's findings. Needs the result's profile.
void add_findings(const Definitions& definitions, const Tally& tally, Result& result);

// Those with at least a quarter of what the largest has. If that leaves out most of the total, it
// is spread too widely to single them out, and a quarter of the mean will do.
std::vector<LocationId> notable(const FlatMap<LocationId, double>& amounts);

}  // namespace waitscope::analysis
