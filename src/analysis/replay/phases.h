#pragma once

#include "analysis/tables/calls.h"

// To balance work step by step, a replay must know which stretches of different locations belong
// together. Those are the phases: from one blocking call that all of them make to the next.
namespace waitscope::analysis {

struct PhaseEnd {
    Ticks time;
    CallId call;
    LocalPathId path{};
};

// Locations that may share work: the ranks' first threads, or the threads of one process.
struct Peers {
    std::vector<LocationId> own;   // Those in this partition.
    exchange::Exchange& exchange;  // Reaches the others.
};

// Whether this partition has the first of all peers. All that they reach must ask together.
bool has_first_peer(const Peers& peers);

struct Phases {
    std::vector<CallPathId> paths;  // Of the calls that end phases; ascending.
    // For each of the peers in this partition, and all equally long. One more phase follows them.
    std::vector<Column<PhaseEnd>> ends;
    size_t count = 1;
};

using CallFilter = bool (*)(const RegionTraits&);

// Phases end at the calls that `counts` accepts, and that all peers make equally often and in the
// same order. All partitions that the peers' exchange reaches must call it together.
Phases find_phases(const Partition& partition, const Calls& calls, const Peers& peers,
                   CallFilter counts);

// The first threads of the ranks. Without `is_chosen`, of all that take part in the run.
Peers ranks_as_peers(const Partition& partition, const Calls& calls,
                     const std::vector<bool>& is_chosen = {});

bool blocks_in_mpi(const RegionTraits& call);

}  // namespace waitscope::analysis
