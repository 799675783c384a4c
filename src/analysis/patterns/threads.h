#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/threads.h"
#include "analysis/tables/waits.h"

// The waits among the threads of a process.
namespace waitscope::analysis {

WaitTables find_barrier_waits(const Partition& partition, const Calls& calls,
                              const Table<TeamEvent>& events, ProblemTable& problems);

WaitTables find_lock_waits(const Partition& partition, const Calls& calls,
                           const Table<HandOver>& hand_overs);

// Also ties the start of each Pthread to its creation.
WaitTables find_join_waits(const Partition& partition, const Calls& calls,
                           const Table<ThreadEvent>& events);

}  // namespace waitscope::analysis
