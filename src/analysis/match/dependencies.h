#pragma once

#include <algorithm>

#include "analysis/mail.h"

// A call that completes several operations waits for all of them at once, so their waits must not
// add up. Matching only says what each call depended on; the waits are settled where the call is.

namespace waitscope::analysis {

struct Dependency {
    Ticks ready;  // When the other side began its part.
    Ticks cause_leave;
    Point point;
    Place cause;
    MetricId metric;  // For time in a call that blocks; none if only probes and tests count.
    bool has_data = false;
    uint32_t order = 0;  // The higher wins a tie.
};

using Dependencies = Mail<Dependency>;

// Must follow the late senders, which take precedence in a shared call.
void settle_dependencies(Partition& partition, Dependencies& dependencies);

// A wait between two calls, which end at `leave` and at `cause_leave`.
inline Wait pair_wait(MetricId metric, Ticks duration, Point point, Ticks leave, const Place& cause,
                      Ticks cause_leave) {
    return {duration,
            point,
            cause,
            metric,
            Wait::Since::Pair,
            0,
            {},
            std::max<Ticks>(0, leave - cause_leave),
            std::max<Ticks>(0, cause_leave - leave)};
}

inline std::span<const Polls> polls_for(const Timeline& timeline, CallId call) {
    if (timeline.polls.empty()) {
        return {};
    }
    const auto first =
        std::partition_point(timeline.polls.begin(), timeline.polls.end(),
                             [&](const Polls& polls) { return polls.for_call < call; });
    const auto last = std::find_if(first, timeline.polls.end(),
                                   [&](const Polls& polls) { return polls.for_call != call; });
    return {first, last};
}

}  // namespace waitscope::analysis
