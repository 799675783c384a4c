#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// Pairs sends with receives, in the receiver's partition, and charges the messages' counts and
// waits to both ends. Consumes the timelines' sends and receives.
void match_messages(Partition& partition);

}  // namespace waitscope::analysis
