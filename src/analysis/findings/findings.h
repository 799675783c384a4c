#pragma once

#include "analysis/findings/tally.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// Turns the subjects that matter into the result's findings. Needs the result's profile.
void add_findings(const Definitions& definitions, const Tally& tally, Result& result);

}  // namespace waitscope::analysis
