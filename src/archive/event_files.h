#pragma once

#include "archive/clocks.h"
#include "archive/live_file.h"
#include "archive/time_extent.h"
#include "otf2/anchor.h"

namespace waitscope::archive {

// What the threads' event files hold, by rank and thread. The times are on the archive's clock.
using EventFiles = std::vector<std::vector<EventFileFacts>>;

// Moves each thread's event file into the archive's folder, and ends it properly. A rank that left
// no journal gets one empty file.
EventFiles complete_event_files(const Ranks& ranks, const Clocks& clocks,
                                const otf2::ArchivePaths& archive);

TimeExtent extent_of(const EventFiles& files);

}  // namespace waitscope::archive
