#pragma once

#include <vector>

#include "analysis/causes/propagation.h"
#include "analysis/findings/groups.h"

namespace waitscope::analysis {

// What findings are made of, in whole ticks, so that sums do not depend on their order.
struct Tally {
    enum class Topic : uint8_t { Delay, IdleThreads, Shutdown, Unexplained };

    struct Subject {
        Topic topic;
        CauseGroups::Group cause;  // Without a path if none is known.
    };

    // One location's waiting at one place.
    struct Waiter {
        uint32_t subject;
        MetricId metric;
        CallPathId path;
        LocationId location;
        double ticks;
        uint64_t instances;
    };

    // One location's part in a cause.
    struct Causer {
        uint32_t subject;
        LocationId location;
        double direct = 0;
        double chained = 0;
        double time = 0;  // In the cause's call paths, whether it made anyone wait or not.
        double saving = 0;
    };

    // One of the waits of which a cause has most.
    struct Example {
        uint32_t subject;
        MetricId metric;
        CallPathId path;
        WaitName wait;
        double ticks;
        bool is_main_cause;

        // A wait that is mostly another cause's shows this one less well.
        double weight() const { return is_main_cause ? 4 * ticks : ticks; }
    };

    double threshold = 0;
    std::vector<Subject> subjects;
    std::vector<Waiter> waiters;  // These three only on the first partition.
    std::vector<Causer> causers;
    std::vector<Example> examples;  // Only if a timeline is kept.
};

// The ledgers must have the delay costs and the critical path.
Tally tally_causes(const DelayTables& tables, const LongTermCosts& long_term,
                   const Ledgers& ledgers, const RegionCatalog& regions);

}  // namespace waitscope::analysis
