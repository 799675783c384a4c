#pragma once

#include <string_view>

#include "record/system/system.h"

namespace waitscope::record {

// How this process's LD_PRELOAD names the recorder.
std::string_view recorders_preload_entry();

// Whether a list of libraries for LD_PRELOAD lacks it.
bool lacks_recorder(std::string_view libraries);

}  // namespace waitscope::record
