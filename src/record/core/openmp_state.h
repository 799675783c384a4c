#pragma once

#include <cstdint>

#include "trace/refs.h"

namespace waitscope::record {

class Team;

// A location's part in the innermost OpenMP team that it is in.
struct TeamMembership {
    Team* team = nullptr;  // Null outside parallel regions.
    trace::CommRef comm{};
    uint32_t thread_number = 0;
    uint32_t task = 0;  // The generation number of the task that it runs; 0 for the implicit task.
    uint32_t doacross_loops = 0;        // How many it has begun in this parallel region.
    uint32_t doacross_depth = 0;        // How many nested loops the last of those has.
    uint32_t cancellable_barriers = 0;  // How many it has entered in this parallel region.
};

// What the OpenMP adapters keep for each location.
struct OpenMpState {
    TeamMembership membership;
    Team* outermost_led = nullptr;  // The first of the nested teams whose master it is.
    uint32_t tasks_run = 0;
    uint32_t nested_tasks = 0;  // The explicit tasks that it has begun and not yet ended.
};

}  // namespace waitscope::record
