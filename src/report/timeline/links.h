#pragma once

#include "report/timeline/span.h"

namespace waitscope::report {

// A message or a launch.
struct Link {
    Nanoseconds sent;
    Nanoseconds received;
    LocationId from;
    LocationId to;
    bool is_launch;
    uint64_t bytes = 0;  // These two are a message's.
    uint32_t tag = 0;
};

struct Links {
    std::vector<Link> shown;  // In order of arrival.
    size_t left_out = 0;
};

// How many links arrive at the location, at most.
size_t count_arrivals(const formats::Scene& scene, LocationId location);

// Those that arrive at the location in the window, or leave for it in the window and arrive later.
// If they are more than `most`, all are left out.
Links links_in(const formats::Scene& scene, LocationId location, Nanoseconds from, Nanoseconds to,
               size_t most);

// Up to `most` of each kind that leave the location in the window, and as many that arrive at it.
// The scene must be of the whole trace.
std::vector<Link> links_with_an_end_in(const formats::Scene& scene, LocationId location,
                                       Nanoseconds from, Nanoseconds to, size_t most);

}  // namespace waitscope::report
