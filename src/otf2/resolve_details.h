#pragma once

#include "otf2/raw_definitions.h"
#include "trace/definitions.h"
#include "trace/problems.h"

namespace waitscope::otf2 {

// Windows, files, topologies, calling contexts, counters, attributes and parameters. `out` must
// have its strings and communicators already.
void resolve_details(const RawDefinitions& file, trace::Definitions& out,
                     trace::Problems& problems);

}  // namespace waitscope::otf2
