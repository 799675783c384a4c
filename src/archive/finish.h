#pragma once

#include <string>
#include <vector>

#include "archive/recording_folder.h"

namespace waitscope::archive {

struct Finished {
    bool has_archive = false;        // False if nothing was recorded.
    std::vector<std::string> notes;  // Why processes were not recorded.
};

// Keeps libdw from asking the network for debug files. It is safe only before the threads start.
void stay_offline();

// Makes the archive of a recording, whether its run ended or was killed, and removes the recording.
// If this is interrupted or fails, nothing is lost and it can be repeated. Throws an Error if the
// run is still going on.
//
// The work runs on `threads` threads; 0 means one for each core. The archive and the errors are the
// same for any number. The threads outlive the call, so a caller that forks should do so first.
Finished finish(const RecordingFolder& folder, uint32_t threads = 0);

// `trace` may name its folder, or the anchor file that it is going to have.
std::optional<RecordingFolder> unfinished_recording_at(const Path& trace);

// For commands that take a trace: finishes it if it is a recording, and says whether it was one.
bool finish_if_needed(const Path& trace);

}  // namespace waitscope::archive
