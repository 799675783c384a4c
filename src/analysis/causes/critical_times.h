#pragma once

#include "analysis/causes/critical_path.h"

namespace waitscope::analysis {

// A location's time on the critical path, by its own call paths. Empty if it has none.
using CriticalTimes = IdVector<LocalPathId, Ticks>;

ByLocation<CriticalTimes> sum_critical_path(const Partition& partition, const Locations& locations,
                                            const Calls& calls, const WaitTables& waits,
                                            const Table<CriticalSegment>& segments);

struct CriticalSpan {
    Ticks start;
    Ticks end;
};

// It may have no length.
CriticalSpan span_of(const PathLocation& location, const CriticalSegment& segment);

}  // namespace waitscope::analysis
