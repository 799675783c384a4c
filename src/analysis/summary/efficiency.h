#pragma once

#include "analysis/causes/critical_times.h"
#include "analysis/result.h"
#include "analysis/summary/device_use.h"

namespace waitscope::analysis {

// The POP efficiencies, between each process's MPI_Init and its MPI_Finalize.
Efficiency measure_efficiency(const Partition& partition, const Locations& locations,
                              const Calls& calls, const Ledgers& ledgers,
                              const ByLocation<CriticalTimes>& critical,
                              const std::vector<DeviceUse>& devices);

// From the mean and the largest useful time, and the length of the run.
Factors factors_of(double mean, double most, double span);

}  // namespace waitscope::analysis
