#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/devices.h"
#include "analysis/tables/locations.h"
#include "analysis/tables/waits.h"

namespace waitscope::analysis {

// A piece of the critical path on one location.
struct CriticalSegment {
    CallInterval calls;
    // It begins with the waits of its first call, which are not part of it.
    uint32_t first_wait = 0;
    uint32_t end_wait = 0;
    Ticks until = INT64_MAX;  // If it ends ahead of its interval.

    bool has_waits() const { return first_wait < end_wait; }
};

// Walks back from the end of the run, changing location at each wait. A location's last segment
// comes first.
Table<CriticalSegment> find_critical_path(const Partition& partition, const Locations& locations,
                                          const Calls& calls, const Table<DeviceWork>& work,
                                          const WaitTables& waits);

// One location's rows, as the critical path reads them.
struct PathLocation {
    PathLocation(LocationId location, const Locations& locations, const Calls& all_calls,
                 const WaitTables& tables)
        : facts(locations[location]),
          calls(all_calls[location]),
          waits(tables.waits[location]),
          polling_ends(tables.polling_ends[location]) {}

    Ticks checkpoint_time(CallId call) const {
        return call == none<CallId> ? facts.last_time : calls[call].enter;
    }

    // When a loop of polls stopped waiting, if the wait is one.
    std::optional<Ticks> polling_end(const Wait& wait) const {
        const auto found = std::partition_point(
            polling_ends.begin(), polling_ends.end(),
            [&](const PollingEnd& end) { return end.order < wait.point.order; });
        return found != polling_ends.end() && found->order == wait.point.order
                   ? std::optional(found->time)
                   : std::nullopt;
    }

    const LocationFacts& facts;
    const CallTable& calls;
    const Column<Wait>& waits;
    const Column<PollingEnd>& polling_ends;
};

}  // namespace waitscope::analysis
