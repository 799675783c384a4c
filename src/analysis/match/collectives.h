#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/members.h"

namespace waitscope::analysis {

// Finds the operation that each call of a collective belongs to, and the member that it needed.
Members match_collectives(const Partition& partition, const Calls& calls,
                          const Table<Collective>& collectives, ProblemTable& problems);

}  // namespace waitscope::analysis
