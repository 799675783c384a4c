#pragma once

#include "archive/live_header.h"

// Copies of the files of a thread that may be running, in the format of a recording.
namespace waitscope::archive {

struct ThreadSource {
    const Journal& journal;
    uint32_t thread;
    const ThreadState& state;  // Nothing is copied that is newer than this.
};

// Events that only bring the thread to where it is.
void copy_position(const ThreadSource& source, const Journal& copy);

// The events in a stretch of time, on the process's clock. With `from`, they start with the calls
// that are open then. Only the last `most_chunks` are read.
struct Stretch {
    uint64_t from = 0;
    uint64_t to;
    uint64_t most_chunks = UINT64_MAX;
};

void copy_events(const ThreadSource& source, const Stretch& stretch, const Journal& copy);

// When the last `chunks` of its events begin. 0 if it has no more than those.
uint64_t start_of_last_chunks(const ThreadSource& source, uint64_t chunks);

}  // namespace waitscope::archive
