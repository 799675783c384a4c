#pragma once

#include "analysis/result.h"

namespace waitscope::analysis {

// Works out the run's facts, its efficiency and the findings from the result's profile alone.
void describe_profile(Result& result);

}  // namespace waitscope::analysis
