#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "launch/command.h"
#include "record/settings.h"

namespace waitscope::launch {

struct RecordOptions {
    Command command;
    std::string output;  // Empty: a new folder, named after the program.
    bool force = false;
    ::waitscope::record::Settings
        settings;  // The window's borders count from the command's start here.
    std::string filter;
    std::string counters;
    double timeout = 0;     // In seconds; 0 for none.
    double hang_after = 0;  // The same.
};

struct Recorded {
    int status = 0;
    // Empty if nothing was recorded, or if another rank of the job is to finish the recording.
    std::optional<Path> directory;
    std::vector<std::string> warnings;
    std::optional<std::string> failure;  // Why there is a recording, but no archive yet.
};

// With `hang_after`, this is given the output folder, and runs for as long as the command does.
using Watch = std::function<void(const Path& directory)>;

// Runs a command under the recorder and makes the archive. Throws an Error only if the command was
// not started.
Recorded record(const RecordOptions& options, const Watch& watch_for_hangs);

}  // namespace waitscope::launch
