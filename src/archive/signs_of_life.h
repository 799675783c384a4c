#pragma once

#include "archive/live_header.h"

// Tells from their heartbeats which processes are alive, and until when the others were.
namespace waitscope::archive {

// The latest heartbeat in the files of a process that has not exited. Its `ticks` are 0 if it has
// had none.
record::layout::Heartbeat latest_beat(std::span<const ThreadState> threads);

// Whether the next beat would have been seen by then, in nanoseconds of Unix time.
bool is_overdue(const record::layout::Heartbeat& beat, uint64_t now);

// For a run that is over. `beats` has an entry for each journal, and each gets its last sign.
void note_last_signs(std::vector<Journal>& journals,
                     const std::vector<record::layout::Heartbeat>& beats);
// The same, with the beats from the files.
void read_last_signs(std::vector<Journal>& journals);

}  // namespace waitscope::archive
