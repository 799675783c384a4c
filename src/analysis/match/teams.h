#pragma once

#include <functional>
#include <span>

#include "analysis/tables/threads.h"

namespace waitscope::analysis {

// One thread at one barrier, or at the start of one parallel region.
struct TeamMember {
    LocationId thread;
    TeamEvent event;
};

// Shows each of a process's barriers and parallel regions that has its whole team. The others
// become problems.
void for_each_team_construct(const Partition& partition, const Table<TeamEvent>& events,
                             ProcessId process, ProblemTable& problems,
                             const std::function<void(std::span<const TeamMember>)>& visit);

}  // namespace waitscope::analysis
