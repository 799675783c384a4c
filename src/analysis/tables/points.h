#pragma once

#include "analysis/vocabulary.h"

namespace waitscope::analysis {

enum class LocalPathId : uint32_t {};
enum class CallId : uint32_t {};

// A synchronisation point, such as a send or the entry to a barrier, on a location that is known.
struct LocalPoint {
    CallId call;     // The call that holds it.
    uint32_t order;  // Counts the location's synchronisation points.
};

// A synchronisation point on any location.
struct SyncPoint {
    LocationId location;
    LocalPoint point;
};

// The stretch of a trace that is analysed.
struct Clip {
    Ticks from = INT64_MIN;
    Ticks to = INT64_MAX;

    bool is_set() const { return from != INT64_MIN; }
    // Of times that have been clipped.
    bool leaves_out(Ticks enter, Ticks leave) const { return leave <= from || enter >= to; }
};

// A location's time from the checkpoint of one call to that of another.
struct CallInterval {
    CallId from;  // None for the location's start.
    CallId to;    // None for its end.
};

}  // namespace waitscope::analysis
