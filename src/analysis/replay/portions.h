#pragma once

#include "analysis/tables/calls.h"

namespace waitscope::analysis {

// The time that a location spends in some chosen call paths, between one call and the next.
struct Portion {
    Ticks end;      // The Enter of `before`.
    CallId before;  // None for the location's end.
    double recorded;
    double ticks;  // As the balancing has left it so far.
};

// `weights` has a factor for each call path's time, which is 0 for those that are not chosen.
Column<Portion> find_portions(const Partition& partition, const CallTable& calls,
                              const IdVector<CallPathId, double>& weights);

}  // namespace waitscope::analysis
