#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "trace/refs.h"

namespace waitscope::archive {

// The archive's refs for the events that say what a killed thread was waiting for.
namespace pending_refs {
inline constexpr trace::ParameterRef parameter{0};
inline constexpr trace::AttributeRef comm{0};
inline constexpr trace::AttributeRef peer{1};
inline constexpr trace::AttributeRef tag{2};
}  // namespace pending_refs

struct EventFileFacts {
    uint64_t events = 0;
    uint64_t first_time = 0;  // On the thread's own clock; only if it has events.
    uint64_t last_time = 0;
    std::optional<std::string> loss;  // Why the events end early.
};

// Ends the event file at `events` with the finished events of the live file. Doing it twice does
// no harm. Either file may be missing.
EventFileFacts complete_event_file(const Path& events, const Path& live);

}  // namespace waitscope::archive
