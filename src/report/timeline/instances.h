#pragma once

#include "report/timeline/span.h"

namespace waitscope::report {

// One of a finding's worst waits, with the chain of waits behind it.
struct WorstWait {
    size_t finding;  // The result's shutdown counts as the one after the last.
    LocationId location;
    WaitSpan wait;
    Nanoseconds since;              // The earliest time that the chain leads to.
    std::vector<LocationId> chain;  // The waiter, its causer, and so on.
};

// For each finding, the few to which its cause contributed most, the longest first. Waits at the
// same time count as one. All partitions must call it together, and all get the same.
std::vector<WorstWait> find_worst_waits(const formats::Scene& scene);

}  // namespace waitscope::report
