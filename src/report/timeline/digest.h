#pragma once

#include "report/timeline/instances.h"

namespace waitscope::report {

// As much of a timeline as fits a file that can be mailed: all of it, as coarse as need be, and
// finer pieces around the findings' worst waits. All partitions must call it together, and the
// first one gets all pieces, as JSON.
std::vector<std::string> digest_timeline(const formats::Scene& scene,
                                         const std::vector<WorstWait>& worst_waits);

}  // namespace waitscope::report
