#pragma once

#include <map>

#include "analysis/findings/contributions.h"
#include "analysis/findings/tally.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// A finding that says who waits for what, and not yet why or what to do.
struct Draft {
    struct Place {
        double seconds = 0;
        uint64_t instances = 0;
    };
    using Places = std::map<std::pair<MetricId, CallPathId>, Place>;

    SubjectId subject;
    Topic topic;
    Finding finding;
    Contributions contributions;
    Places places;  // Of its waits.
    // The time in MPI or without a core that it counts, besides the waits that follow from that.
    std::vector<profile::Cell> own_losses;
    // The call paths that its inquiry has compared between causers and waiters, if it has.
    std::vector<CallPathId> compared_work{};
};

// The seconds that a subject needs to be a finding.
double threshold_of_findings(const PathFacts& paths, const RunFacts& run);

// For the subjects that matter.
std::vector<Draft> draft_findings(const Definitions& definitions, const Result& result,
                                  const PathFacts& paths, const Plan& plan, const Tally& tally,
                                  const Steps& steps);

// Those with at least a quarter of what the largest has. If that leaves out most of the total, it
// is spread too widely to single them out, and a quarter of the mean will do.
std::vector<LocationId> notable(const FlatMap<LocationId, double>& amounts);

}  // namespace waitscope::analysis
