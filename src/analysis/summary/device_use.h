#pragma once

#include "analysis/ledger.h"
#include "analysis/result.h"
#include "analysis/tables/devices.h"

namespace waitscope::analysis {

// How long a device was busy, whichever processes and streams kept it so.
struct DeviceUse {
    double computing = 0;
    double busy = 0;    // Computing or transferring.
    double extent = 0;  // From its first work to its last, which a profile may follow for longer.
};

// Charges the transfers that kernels hide. The result is on the first partition alone.
std::vector<DeviceUse> measure_device_use(const Partition& partition, const Calls& calls,
                                          const Table<DeviceWork>& work, Ledgers& ledgers);

// `span` is the length of the run, in ticks.
DeviceFactors device_factors(const std::vector<DeviceUse>& devices, double span);

}  // namespace waitscope::analysis
