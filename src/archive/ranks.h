#pragma once

#include <vector>

#include "archive/journal.h"

namespace waitscope::archive {

// A range of the archive's ranks that was one MPI_COMM_WORLD.
struct World {
    uint32_t first_rank;
    uint32_t size;
};

struct Rank {
    const Journal* journal;  // Null if the rank left none.
    uint32_t world;
};

struct Ranks {
    std::vector<World> worlds;
    std::vector<Rank> ranks;
};

// Numbers the processes: world after world, in the order in which the worlds started.
Ranks assign_ranks(const std::vector<Journal>& journals);

}  // namespace waitscope::archive
