#pragma once

#include "otf2/raw_definitions.h"
#include "trace/definitions.h"
#include "trace/problems.h"

namespace waitscope::otf2 {

// Turns refs into dense ids, numbers the processes by rank, and stands in for what is undefined.
trace::Definitions resolve(const RawDefinitions& file, trace::Problems& problems);

}  // namespace waitscope::otf2
