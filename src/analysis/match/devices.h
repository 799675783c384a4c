#pragma once

#include "analysis/partition.h"

namespace waitscope::analysis {

// Charges the waits between each process's threads and streams.
void match_devices(Partition& partition);

// Charges the waits in NCCL's and RCCL's kernels.
void match_device_collectives(Partition& partition);

}  // namespace waitscope::analysis
