#include "record/system/clock.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "record/system/system.h"

namespace waitscope::record {
namespace {

bool counter_is_reliable() {
#if defined(__x86_64__)
    constexpr unsigned power_management_leaf = 0x80000007;
    constexpr unsigned invariant_tsc = 1U << 8;
    unsigned unused = 0;
    unsigned features = 0;
    __get_cpuid(power_management_leaf, &unused, &unused, &unused, &features);
    // The kernel takes the TSC off this list when it sees cores disagree.
    char buffer[256];
    const std::string_view sources =
        read_small_file("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                        buffer, sizeof(buffer));
    return (features & invariant_tsc) != 0 && sources.find("tsc ") != std::string_view::npos;
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

}  // namespace

void Clock::choose() {
    uses_counter_ = counter_is_reliable();
    const ClockReading first = reading();
    ClockReading last = first;
    while (last.monotonic_nanoseconds < first.monotonic_nanoseconds + 50'000) {
        last = reading();
    }
    ticks_per_nanosecond_ =
        static_cast<double>(last.ticks - first.ticks) /
        static_cast<double>(last.monotonic_nanoseconds - first.monotonic_nanoseconds);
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
