#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// A line on the run, then the few findings that matter.
std::string diagnosis(const analysis::Result& result, bool coloured);

}  // namespace waitscope::report
