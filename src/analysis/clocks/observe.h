#pragma once

#include <vector>

#include "analysis/tables/locations.h"
#include "analysis/tables/messages.h"

namespace waitscope::analysis {

// The tables that say something about the clocks.
struct ClockTables {
    const Partition& partition;
    const Locations& locations;
    const Calls& calls;
    const PointToPoint& point_to_point;
    const Table<Collective>& collectives;
};

struct Moment {
    LocationId location;
    Ticks time;
};

// What messages and collectives say about the clocks. There is one for each of a partition's
// locations, and it may hear of any two locations.
class ClockObserver {
public:
    virtual ~ClockObserver() = default;

    // `is_prompt`: the later one had been waiting, so it followed as soon as it could.
    virtual void precedes(Moment earlier, Moment later, bool is_prompt) = 0;
    // The two were at the same time, to within `error`.
    virtual void coincide(Moment /*a*/, Moment /*b*/, Ticks /*error*/) {}
};

void observe_clocks(const ClockTables& tables, const std::vector<ClockObserver*>& observers);

// Makes an observer for each location, lets them observe, and returns them.
template <class Observer, class... Arguments>
std::vector<Observer> observe_with(const ClockTables& tables, const Arguments&... arguments) {
    const Partition& partition = tables.partition;
    std::vector<Observer> observers;
    std::vector<ClockObserver*> pointers;
    observers.reserve(partition.locations().size());
    while (observers.size() < partition.locations().size()) {
        pointers.push_back(&observers.emplace_back(arguments...));
    }
    observe_clocks(tables, pointers);
    return observers;
}

}  // namespace waitscope::analysis
