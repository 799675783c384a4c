#pragma once

#include <string>
#include <vector>

#include "launch/command.h"

namespace waitscope::launch {

// Runs a command to its end, and returns its status as a shell gives it. Signals that are sent to
// waitscope meanwhile go to the command. Must be called before any thread is started.
int run_child(const Path& executable, const Command& command,
              const std::vector<std::string>& environment);

}  // namespace waitscope::launch
