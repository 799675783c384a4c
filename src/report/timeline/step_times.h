#pragma once

#include "report/timeline/span.h"

namespace waitscope::report {

// One step, or several in a row if the run has too many to draw. Times are sums over its steps.
struct StepGroup {
    // The time in a finding's cause.
    struct CauseTime {
        Nanoseconds most = 0;  // Of the location that has most in each step.
        Nanoseconds all = 0;   // Of all locations together.
    };

    size_t first_step = 0;
    size_t steps = 0;
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    Nanoseconds length = 0;
    // These two are about the threads that are active in the step, apart from services.
    double waiting = 0;    // Their mean.
    double imbalance = 0;  // The work of the busiest, less their mean.
    // By the findings' indices. The result's shutdown counts as the one after the last.
    std::vector<CauseTime> causes{};
};

// A step is a stretch of the first rank's time, and all locations are measured within that. All
// partitions must call it together, and the first one gets the groups.
std::vector<StepGroup> measure_steps(const formats::Scene& scene);

}  // namespace waitscope::report
