#pragma once

#include "report/timeline/marks.h"

namespace waitscope::report {

// One of a finding's worst waits, with the chain of waits behind it.
struct WorstWait {
    LocationId location;
    WaitSpan wait;
    Nanoseconds since;              // The earliest time that the chain leads to.
    std::vector<LocationId> chain;  // The waiter, its causer, and so on.
};

// The worst first. Waits at the same time count as one.
std::vector<WorstWait> worst_waits(const MarkTable& marks, const analysis::Finding& finding);

}  // namespace waitscope::report
