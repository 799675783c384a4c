#pragma once

#include "analysis/match/launches.h"

namespace waitscope::analysis {

// Of the process's work that started before some piece.
struct EarlierWork {
    std::optional<Ticks> device_free_from;
    const DeviceWork* last_of_stream;  // On any of its lanes.
};

// Explains the gap before a piece of work.
void charge_gap(Partition& partition, const Launches& launches, DeviceWork& work,
                const EarlierWork& earlier);

// Must follow the gaps. `call` is followed by those that are nested in it. Says whether it waited.
bool charge_host_wait(Partition& partition, const Launches& launches,
                      std::span<const DeviceCall> call);

}  // namespace waitscope::analysis
