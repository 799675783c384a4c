#pragma once

#include "analysis/match/dependencies.h"

namespace waitscope::analysis {

// A member of one of the sets that Partners::Kind::Subset names.
struct SubsetMember {
    uint64_t subset;
    ProcessId process;

    bool operator<(const SubsetMember& other) const {
        return subset != other.subset ? subset < other.subset : process < other.process;
    }
};

using Subsets = std::vector<SubsetMember>;  // Sorted.

// Charges the collectives' counts and waits, and gives their members points. Returns the members
// of the operations, in all partitions, that brought only some of their ranks in step.
Subsets match_collectives(Partition& partition, Dependencies& dependencies);

}  // namespace waitscope::analysis
