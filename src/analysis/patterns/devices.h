#pragma once

#include "analysis/match/launches.h"

namespace waitscope::analysis {

// Explains the gap before a piece of work. `device_free_from` is when the last of the process's
// earlier work on that device ended, if there was any.
void charge_gap(Partition& partition, const Launches& launches, DeviceWork& work,
                std::optional<Ticks> device_free_from);

// Must follow the gaps. `call` is followed by those that are nested in it. Says whether it waited.
bool charge_host_wait(Partition& partition, const Launches& launches,
                      std::span<const DeviceCall> call);

}  // namespace waitscope::analysis
