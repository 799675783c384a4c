#pragma once

#include <string>

#include "analysis/region_catalog.h"
#include "analysis/replay/replay.h"

namespace waitscope::analysis {

// The changes that a user asks about. A function includes its callees.
struct WhatIf {
    struct Scaling {
        std::string function;
        double factor;
    };

    std::vector<std::string> balanced{};
    std::vector<Scaling> scaled{};
    std::vector<bool> is_rank_chosen{};  // Where those two apply. If it is empty, all ranks are.
    bool has_ideal_network = false;
};

struct Answer {
    double change = 0;  // Of the run time, in seconds.
    bool has_no_sharers =
        false;  // The work to balance is that of one thread, and no other can take it.
};

// `profile` names the call paths. All partitions must call it together.
Answer predict(const Partition& partition, const WaitStates& states,
               const profile::Profile& profile, const WhatIf& what_if);

// On an ideal network, MPI's calls take no time apart from their waits. File I/O, MPI_Init and
// MPI_Finalize stay as they are. Without any other call of MPI, the scenario comes back unchanged.
Scenario with_ideal_network(const RegionCatalog& regions, const CallTree& tree, Scenario scenario);

}  // namespace waitscope::analysis
