#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// These need the whole trace in one partition.

// Once the waits are in order.
void keep_waits_and_launches(Partition& partition);
Details take_details(Partition& partition);

}  // namespace waitscope::analysis
