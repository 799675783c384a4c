#pragma once

#include <vector>

#include "analysis/partition.h"

namespace waitscope::analysis {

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

void observe_clocks(Partition& partition, const std::vector<ClockObserver*>& observers);

// Makes an observer for each location, lets them observe, and returns them.
template <class Observer, class... Arguments>
std::vector<Observer> observe_with(Partition& partition, const Arguments&... arguments) {
    std::vector<Observer> observers;
    std::vector<ClockObserver*> pointers;
    observers.reserve(partition.locations().size());
    while (observers.size() < partition.locations().size()) {
        pointers.push_back(&observers.emplace_back(arguments...));
    }
    observe_clocks(partition, pointers);
    return observers;
}

}  // namespace waitscope::analysis
