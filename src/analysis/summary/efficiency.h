#pragma once

#include "analysis/causes/critical_path.h"
#include "analysis/result.h"
#include "analysis/summary/device_use.h"

namespace waitscope::analysis {

// The POP efficiencies, between each process's MPI_Init and its MPI_Finalize.
Efficiency measure_efficiency(const Partition& partition,
                              const std::vector<CriticalTimes>& critical,
                              const std::vector<DeviceUse>& devices);

}  // namespace waitscope::analysis
