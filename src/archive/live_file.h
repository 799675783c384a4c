#pragma once

#include <optional>
#include <string>

#include "archive/last_events.h"
#include "base/file.h"

namespace waitscope::archive {

struct EventFileFacts {
    uint64_t events = 0;
    uint64_t first_time = 0;  // On the thread's own clock; only if it has events.
    uint64_t last_time = 0;
    std::optional<std::string> loss;  // Why the events end early.
    std::string blocked_on;
};

// Ends the event file at `events` with the finished events of the live file. Doing it twice does
// no harm. Either file may be missing.
EventFileFacts complete_event_file(const Path& events, const Path& live,
                                   const Parting& parting = {});

}  // namespace waitscope::archive
