#pragma once

#include <string>

#include "analysis/result.h"
#include "report/page.h"

namespace waitscope::report {

// A hang, if there was one; a line on the run; then the few findings that matter.
std::string diagnosis(const analysis::Result& result, bool coloured);

// What to say in place of findings; nothing if there are some.
std::string without_findings(const analysis::Result& result);

// The other problems are warnings.
bool is_part_of_diagnosis(const trace::Problem& problem);

// "2 ranks of 4 threads with 2 devices on 2 hosts"
std::string size_of(const analysis::Result& result);

// The threads that had not ended, by their stacks.
void write_standstill(const analysis::Result& result, Page& page);

}  // namespace waitscope::report
