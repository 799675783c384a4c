#pragma once

#include "analysis/findings/drafts.h"

namespace waitscope::analysis {

// Where a finding's time lies, from the same rows as its total. Its inquiry must be over.
Breakdown break_down(const Definitions& definitions, const PathFacts& paths, const Tally& tally,
                     const Draft& draft);

}  // namespace waitscope::analysis
