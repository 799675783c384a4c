#pragma once

#include "analysis/hang/standstill.h"
#include "analysis/tables/locations.h"

namespace waitscope::analysis {

// A thread whose events end before it has.
struct Stop {
    LocationId location;
    ProcessId process;
    CallPathId path;  // None if it is in no call.
    trace::ContextId context;
    RegionTraits call;
    Life life;
    Activity activity;
    uint32_t sequence;  // Of its creation.
    bool is_in_parallel_region;
    bool has_times;  // Only waitscope's recorder gives the next two.
    double blocked_seconds;
    double seconds_without_progress;
};

// One thing that a stop's call was waiting for.
struct Need {
    LocationId location;
    Pending pending;
    bool has_arrived;  // A message that fits is on its way.
};

// Both are in order of location, and only on the first partition.
struct Stops {
    std::vector<Stop> threads;
    std::vector<Need> needs;
};

bool fits(const Envelope& wanted, const Envelope& message);

Stops collect_stops(const Partition& partition, const RegionCatalog& regions,
                    const Locations& locations, const Calls& calls,
                    const Table<Envelope>& unreceived);

}  // namespace waitscope::analysis
