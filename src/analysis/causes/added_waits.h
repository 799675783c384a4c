#pragma once

#include "analysis/wait_states.h"
#include "profile/cells.h"

namespace waitscope::analysis {

// A wait that no built-in pattern has found, but a user's.
struct AddedWait {
    LocationId location;
    CallPathId path;
    LocationId causer;
    Ticks start;
    Ticks duration;
};

// The work that is to blame for them, directly or through other waits, in seconds and in the order
// of a profile's cells. The partition must be the only one.
std::vector<profile::Cell> trace_added_waits(const Partition& partition, const WaitStates& states,
                                             const Column<AddedWait>& added);

}  // namespace waitscope::analysis
