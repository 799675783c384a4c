#pragma once

#include <optional>

#include "analysis/clocks/observe.h"
#include "analysis/clocks/time_map.h"

namespace waitscope::analysis {

struct ClockEstimate {
    IdVector<ProcessId, Line> corrections;  // What to add to each process's times.
    // In ticks, for the clock that is least well known. Empty if one has no bound on both sides.
    std::optional<double> uncertainty;
};

// Estimates an offset and a drift for each host, or for each process of a host whose processes
// contradict each other. The first process's clock stays as it is.
ClockEstimate estimate_clocks(const ClockTables& tables);

}  // namespace waitscope::analysis
