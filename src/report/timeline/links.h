#pragma once

#include "report/timeline/span.h"

namespace waitscope::report {

// A message or a launch, at the location where it arrives.
struct Link {
    Nanoseconds sent;
    Nanoseconds received;
    LocationId from;
    bool is_launch;
};

struct Links {
    std::vector<Link> shown;  // In order of arrival.
    size_t left_out = 0;
};

// How many links arrive at the location, at most.
size_t count_arrivals(const formats::Scene& scene, LocationId location);

// Those that arrive in the window, or leave in it and arrive later. If they are more than `most`,
// all are left out.
Links links_in(const formats::Scene& scene, LocationId location, Nanoseconds from, Nanoseconds to,
               size_t most);

}  // namespace waitscope::report
