#pragma once

#include "analysis/tables/devices.h"

namespace waitscope::analysis {

// Relates each process's calls to devices and its streams' work to each other, and notes what the
// trace lacks for that.
Launches match_launches(const Partition& partition, const DeviceTables& devices,
                        ProblemTable& problems);

}  // namespace waitscope::analysis
