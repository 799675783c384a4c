#pragma once

#include <map>

#include "report/timeline/pyramid.h"

namespace waitscope::report {

// Without callees.
struct OwnTime {
    Nanoseconds all = 0;
    Nanoseconds without_work = 0;
};

// Of each region of a location within a window, from the single calls. `depths` begins outermost.
std::map<uint32_t, OwnTime> own_times(std::span<const Pyramid* const> depths,
                                      const store::Column<WaitSpan>& waits,
                                      const store::Column<WaitSpan>& unfed, Nanoseconds from,
                                      Nanoseconds to);

std::map<profile::MetricId, Nanoseconds> waiting_by_pattern(const store::Column<WaitSpan>& waits,
                                                            Nanoseconds from, Nanoseconds to);

}  // namespace waitscope::report
