#include "record/system/clock.h"

#include "record/system/clock_choice.h"
#include "record/system/system.h"

namespace waitscope::record {

void Clock::choose() {
    char buffer[256];
    uses_counter_ =
        counter_is_reliable(read_small_file(clock_sources_file, buffer, sizeof(buffer)));
    const ClockReading first = reading();
    ClockReading last = first;
    while (last.monotonic_nanoseconds < first.monotonic_nanoseconds + 50'000) {
        last = reading();
    }
    ticks_per_nanosecond_ = ((last.ticks - first.ticks) << fraction_bits) /
                            (last.monotonic_nanoseconds - first.monotonic_nanoseconds);
}

// The quickest of a few tries is the one that was least interrupted.
ClockReading Clock::reading() const {
    ClockReading best{};
    uint64_t best_duration = UINT64_MAX;
    for (int attempt = 0; attempt < 5; ++attempt) {
        const uint64_t before = now();
        const uint64_t monotonic = nanoseconds_of(CLOCK_MONOTONIC);
        const uint64_t real = nanoseconds_of(CLOCK_REALTIME);
        const uint64_t duration = now() - before;
        if (duration < best_duration) {
            best_duration = duration;
            best = {before + duration / 2, monotonic, real};
        }
    }
    return best;
}

}  // namespace waitscope::record
