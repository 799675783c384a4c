#pragma once

#include <vector>

#include "archive/journal.h"
#include "otf2/conventions.h"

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

inline constexpr uint32_t no_world = UINT32_MAX;

using otf2::location_of;

// A thread of the archive. A rank that left no journal has one.
struct RankThread {
    const Journal* journal;
    uint32_t rank;
    uint32_t thread;
};

struct Ranks {
    std::vector<World> worlds;
    std::vector<Rank> ranks;
    bool absent_have_files = true;  // Empty ones, which only an archive that is kept needs.

    uint32_t mpi_count() const {
        return worlds.empty() ? 0 : worlds.back().first_rank + worlds.back().size;
    }

    // By rank, and then by thread.
    std::vector<RankThread> all_threads() const;
};

// Numbers the processes: world after world, in the order in which the worlds started, and then
// those without MPI.
Ranks assign_ranks(const std::vector<Journal>& journals);

}  // namespace waitscope::archive
