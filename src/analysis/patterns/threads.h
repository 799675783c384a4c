#pragma once

#include <span>
#include <tuple>

#include "analysis/partition.h"

namespace waitscope::analysis {

// One thread at one barrier, or at the start of one parallel region.
struct TeamMember {
    struct Step {
        uint32_t region;
        uint32_t barrier;
    };

    Step step;
    LocationId thread;
    const TeamEvent* event;

    auto key() const { return std::tuple(event->team, step.region, step.barrier); }
};

void charge_barrier_waits(Partition& partition, std::span<const TeamMember> team);

// `taken` is where the lock's previous holder got it, if that is known.
void charge_lock_wait(Partition& partition, const LockEvent& acquired, const LockEvent* taken,
                      const LockEvent& released);

void charge_join_wait(Partition& partition, const Place& join, const Place& end);

}  // namespace waitscope::analysis
