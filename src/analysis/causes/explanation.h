#pragma once

#include <span>

#include "analysis/causes/extra_work.h"
#include "analysis/tables/locations.h"

namespace waitscope::analysis {

// What fills the delay behind one wait. These are the figures of which the delay costs, and so the
// findings, are the sums.
struct Explanation {
    struct Part {
        CallPathId path;
        Ticks spent;  // By the causer, without its waits.
        Ticks extra;  // More than the waiter.
    };

    struct Totals {
        Ticks since;       // When the causer was last in step with the waiter.
        Ticks until;       // When it got to what was waited for.
        Ticks waiting;     // The causer's own, in between.
        Ticks outside;     // Of any recorded region.
        double rate;       // The share of the wait for each tick of extra work or of waiting.
        bool is_compared;  // With the waiter's work. All of a lock's holder or of a device counts.
        // The causer's longest wait and its start, if it was late more from waiting than from work.
        std::optional<WaitName> next;
        Ticks next_start;
    };

    Totals totals;
    std::vector<Part> parts;  // Those with extra work, the largest first.
};

// Looks up waits of the partition's own locations. All partitions must call it together.
std::vector<Explanation> explain(const DelayTables& tables, const Locations& locations,
                                 std::span<const WaitName> waits);

}  // namespace waitscope::analysis
