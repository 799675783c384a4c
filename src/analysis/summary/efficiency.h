#pragma once

#include "analysis/ledger.h"
#include "analysis/result.h"
#include "analysis/summary/device_use.h"
#include "analysis/tables/locations.h"

namespace waitscope::analysis {

// The POP efficiencies, between each process's MPI_Init and its MPI_Finalize. Serialisation and
// transfer need a replay, and are added with the findings.
Efficiency measure_efficiency(const Partition& partition, const Locations& locations,
                              const Calls& calls, const Ledgers& ledgers,

                              const std::vector<DeviceUse>& devices);

// From the mean and the largest useful time, and the length of the run.
Factors factors_of(double mean, double most, double span);

}  // namespace waitscope::analysis
