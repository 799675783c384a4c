#pragma once

#include "record/core/process.h"
#include "record/core/regions.h"

namespace waitscope::record {

// Tests or probes that found nothing and followed each other closely. The trace has one call for
// them all, whose Leave is written when the next other event comes.
struct FailedPolls {
    // In nanoseconds. More time than this between two polls is work, and no part of a wait.
    static constexpr uint64_t longest_gap = 2000;
    // A loop that alternates between two kinds of poll is cut into calls of at least this length.
    static constexpr uint64_t shortest_mixed_call = 100'000;

    // Adds a poll, if it follows these closely enough. Returns whether it did.
    bool extend(Region its_region, uint64_t its_start, uint64_t its_end) {
        const Clock& clock = this_process.clock();
        const bool goes_on =
            count > 0 && its_start - end <= clock.ticks_in(longest_gap) &&
            (its_region == region || its_end - start < clock.ticks_in(shortest_mixed_call));
        if (goes_on) {
            ++count;
            end = its_end;
        }
        return goes_on;
    }

    // Whether a sample at `time` probably fell between two polls. The margin is wide, because
    // delivering a sample takes longer than `longest_gap`.
    bool is_interrupted_at(uint64_t time) const {
        return count > 0 && time - end <= this_process.clock().ticks_in(20 * longest_gap);
    }

    uint64_t count = 0;
    uint64_t start = 0;
    uint64_t end = 0;
    uint32_t node = 0;
    Region region{};
};

}  // namespace waitscope::record
