#pragma once

#include <vector>

#include "analysis/clocks/time_map.h"
#include "analysis/region_catalog.h"

// The single waits, messages and launches of a trace, for those who show it over time. Times are
// corrected ticks since the trace's global offset.

namespace waitscope::analysis {

struct WaitSpan {
    Ticks start;
    Ticks end;
    LocationId causer;
    CallPathId path;
    MetricId metric;
    uint32_t number;  // Findings name it by this and its location.
};

struct MessageEnd {
    Ticks time;
    LocationId location;
    uint32_t index;  // Among the location's sends, or among its receives.
    uint32_t order;  // Among both.
};

struct Message {
    MessageEnd send;
    MessageEnd receive;
    uint64_t bytes;
    CommId comm;
    uint32_t tag;
};

struct LaunchEnd {
    Ticks time;  // Of the Enter.
    LocationId location;
    RegionKey region;
};

struct Launch {
    LaunchEnd call;
    LaunchEnd work;
    uint64_t stack_id;  // Made up if the trace has none.
};

struct CriticalSpan {
    Ticks start;
    Ticks end;
};

struct LocationDetails {
    TimeMap correction;
    std::vector<WaitSpan> waits;         // In order, and not overlapping.
    std::vector<CriticalSpan> critical;  // In order.
    std::vector<Message> received;       // In order.
    std::vector<Launch> launches;        // Of a stream's work, in order.
};

struct Details {
    Ticks first_time = 0;
    Ticks last_time = 0;
    IdVector<LocationId, LocationDetails> locations;
};

}  // namespace waitscope::analysis
