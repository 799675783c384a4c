#pragma once

#include "archive/journal.h"
#include "archive/live_file.h"

namespace waitscope::archive {

// Replaces a thread's event file by one that visits each call path once, for all of its time. So a
// summary is an archive like any other, and needs no reader of its own.
void write_summary_events(const Journal& journal, uint32_t thread, const Path& events,
                          EventFileFacts& facts);

}  // namespace waitscope::archive
