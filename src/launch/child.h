#pragma once

#include <string>
#include <vector>

#include "launch/command.h"

namespace waitscope::launch {

struct Ending {
    int status;  // As a shell gives it.
    bool has_timed_out;
};

// Runs a command to its end. Signals that are sent to
// waitscope meanwhile go to the command. Must be called before any thread is started.
// After `timeout` seconds, unless that is 0, the command and all that it has started are ended.
Ending run_child(const Path& executable, const Command& command,
                 const std::vector<std::string>& environment, double timeout);

}  // namespace waitscope::launch
