#pragma once

#include <span>

#include "analysis/result.h"

// Completes a result that is only a profile.
namespace waitscope::analysis {

// Its size, length and efficiency, as far as the profile tells.
void describe_run(Result& result);
// The means of what was measured on the events, which tell more.
void take_measured_figures(Result& result, std::span<const Result> sources);
// Must come last.
void list_findings(Result& result);

}  // namespace waitscope::analysis
