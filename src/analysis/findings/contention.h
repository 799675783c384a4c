#pragma once

#include "analysis/findings/finding.h"
#include "analysis/findings/path_facts.h"

namespace waitscope::analysis {

// Compares the threads that have lost time with the cores that they may use.
Contention explain_contention(const Definitions& definitions, const PathFacts& paths);

}  // namespace waitscope::analysis
