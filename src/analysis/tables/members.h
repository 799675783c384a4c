#pragma once

#include <compare>

#include "analysis/tables/mpi.h"
#include "analysis/tables/waits.h"

namespace waitscope::analysis {

// A location's part in a collective operation.
struct Member {
    // The operation's number in its series, unless it lacks members or nobody can wait in it.
    uint32_t sequence = no_sequence;
    MetricId wait_metric = none<MetricId>;
    MetricId completion_metric = none<MetricId>;
    // Where the member that it needed arrived. It has no location if it needed nobody.
    SyncPoint cause{none<LocationId>, {}};
    bool is_mutual = false;  // All of `partners` came in step, and not only the two.
    Partners partners{};
    Ticks cause_begin = 0;
    Ticks waited = 0;
    Ticks completion = 0;  // Spent after the wait, and after the first member had left.
    Ticks cause_completion = 0;
    Ticks instance = 0;  // As in a Wait.
};

// A process in one of the sets that Partners::Kind::Subset names.
struct SubsetMember {
    uint64_t subset;
    ProcessId process;

    bool operator==(const SubsetMember&) const = default;
    bool operator<(const SubsetMember& other) const {
        return subset != other.subset ? subset < other.subset : process < other.process;
    }
};

// The sets, in all partitions, that an operation brought in step without the rest of its ranks.
using Subsets = std::vector<SubsetMember>;  // Sorted.

struct Members {
    Table<Member> rows;  // A row for each Collective.
    Subsets subsets;
};

}  // namespace waitscope::analysis
