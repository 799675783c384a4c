#pragma once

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
    double timeout = 0;  // In seconds; 0 for none.
};

struct Recorded {
    int status = 0;
    // Empty if nothing was recorded, or if another rank of the job is to finish the recording.
    std::optional<Path> directory;
    std::vector<std::string> warnings;
    std::optional<std::string> failure;  // Why there is a recording, but no archive yet.
};

// Runs a command under the recorder and makes the archive. Throws an Error only if the command was
// not started.
Recorded record(const RecordOptions& options);

}  // namespace waitscope::launch
