#pragma once

#include "archive/live_header.h"

namespace waitscope::archive {

// What the archive needs to know of a process to end the events of a thread that was cut short.
struct Parting {
    std::optional<LastSign> last_sign;
    long double ticks_per_nanosecond = 1;
    bool has_contexts = true;
};

// Encoded, without a chunk's header.
struct LastEvents {
    std::vector<uint8_t> bytes;
    uint64_t count = 0;
    uint64_t time = 0;
};

// They say where the thread was, since when, and what it waited for. Its own events end at `time`.
LastEvents last_events_of(const ThreadState& state, const Parting& parting, uint64_t time);

// Until when a header tells the truth. That of a stalled thread is not published with each beat.
uint64_t valid_until(const record::layout::LiveHeader& header, const LastSign& of_process);

}  // namespace waitscope::archive
