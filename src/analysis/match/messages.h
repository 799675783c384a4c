#pragma once

#include <string>

#include "analysis/tables/locations.h"
#include "analysis/tables/messages.h"

namespace waitscope::analysis {

// Pairs each receive with its send, in the receiver's partition. Sends that are left over become
// problems of the process that they were sent to.
Messages match_messages(const Partition& partition, const Locations& locations, const Calls& calls,
                        const PointToPoint& records, ProblemTable& problems);

// "rank 0 to rank 1, tag 7"
std::string describe_message(ProcessId sender, ProcessId receiver, uint32_t tag);

}  // namespace waitscope::analysis
