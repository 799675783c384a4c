#pragma once

#include <vector>

#include "analysis/causes/propagation.h"
#include "analysis/findings/plan.h"
#include "analysis/findings/steps.h"

namespace waitscope::analysis {

// What findings are made of, in whole ticks, so that sums do not depend on their order. Only the
// first partition has the rows.
struct Tally {
    // One location's waiting at one place.
    struct Waiter {
        SubjectId subject;
        MetricId metric;
        CallPathId path;
        LocationId location;
        double ticks;
        double chained;  // The further waits that these pass the delay on to.
        uint64_t instances;
    };

    // One location's part in a cause.
    struct Causer {
        SubjectId subject;
        LocationId location;
        double direct = 0;
        double chained = 0;
        std::array<double, Steps::periods> by_period{};
    };

    // The part of one call path on one location, with what chains of waits add to it.
    struct Share {
        SubjectId subject;
        CallPathId path;
        LocationId location;
        double ticks;
    };

    // One of the waits of which a cause has most.
    struct Example {
        SubjectId subject;
        MetricId metric;
        CallPathId path;
        WaitName wait;
        double ticks;
        bool is_main_cause;

        // A wait that is mostly another cause's shows this one less well.
        double weight() const { return is_main_cause ? 4 * ticks : ticks; }
    };

    std::vector<Waiter> waiters;
    std::vector<Causer> causers;
    std::vector<Share> shares;
    std::vector<Example> examples;  // Only if a timeline is kept.
};

// The ledgers must have the costs of idle threads.
Tally tally_causes(const DelayTables& tables, const LongTermCosts& long_term,
                   const Ledgers& ledgers, const Plan& plan, const Steps& steps);

}  // namespace waitscope::analysis
