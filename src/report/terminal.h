#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// A hang, if there was one; a line on the run; then the few findings that matter.
std::string diagnosis(const analysis::Result& result, bool coloured);

// What to say in place of findings; nothing if there are some.
std::string without_findings(const analysis::Result& result);

// The other problems are warnings.
bool is_part_of_diagnosis(const trace::Problem& problem);

}  // namespace waitscope::report
