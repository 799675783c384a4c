#pragma once

#include <span>

#include "base/file.h"
#include "trace/definitions.h"

namespace waitscope::archive {

// Names the functions that had no symbols when the archive was made, from debug files that have the
// same build ids. They are sought under `debug_folders`, and where debug packages put them.
void name_stripped_functions(trace::Definitions& definitions,
                             std::span<const std::string> debug_folders);

}  // namespace waitscope::archive
