#pragma once

#include <optional>

#include "launch/command.h"

namespace waitscope::launch {

// Why preloading cannot reach the command's program, if it is one that the loader leaves alone.
std::optional<std::string> why_out_of_reach(const Command& command);

}  // namespace waitscope::launch
