#include "archive/clocks.h"

#include <cmath>

namespace waitscope::archive {
namespace {

long double difference(uint64_t later, uint64_t earlier) {
    return static_cast<int64_t>(later - earlier);
}

}  // namespace

// The rate comes from the monotonic clock, which a change of the date does not disturb.
long double Clocks::Clock::ticks_per_nanosecond() const {
    const long double ticks = difference(last.ticks, first.ticks);
    const long double elapsed = difference(last.monotonic_nanoseconds, first.monotonic_nanoseconds);
    return ticks > 0 && elapsed > 0 ? ticks / elapsed : 1;
}

long double Clocks::Clock::unix_nanoseconds_at(uint64_t ticks) const {
    return first.unix_nanoseconds + difference(ticks, first.ticks) / ticks_per_nanosecond();
}

Clocks::Clocks(const std::vector<Journal>& journals) {
    for (const Journal& journal : journals) {
        for (const ClockReading& reading : journal.readings) {
            Clock& clock =
                clocks_.try_emplace(journal.clock_name, Clock{reading, reading}).first->second;
            clock.first = reading.ticks < clock.first.ticks ? reading : clock.first;
            clock.last = reading.ticks > clock.last.ticks ? reading : clock.last;
        }
    }
    reference_ = &clocks_.at(journals.front().clock_name);
}

uint64_t Clocks::ticks_per_second() const {
    return std::llround(reference_->ticks_per_nanosecond() * 1e9L);
}

uint64_t Clocks::unix_nanoseconds_at(uint64_t archive_time) const {
    return std::llround(reference_->unix_nanoseconds_at(archive_time));
}

std::vector<codec::ClockOffset> Clocks::offsets(const Journal& journal) const {
    const Clock& clock = clocks_.at(journal.clock_name);
    if (&clock == reference_) {
        return {};
    }
    // Two points far apart, so that rounding to ticks does not tilt the line.
    constexpr uint64_t span = uint64_t{1} << 44;
    std::vector<codec::ClockOffset> offsets;
    for (const uint64_t time : {clock.first.ticks, clock.first.ticks + span}) {
        const long double since_start =
            clock.unix_nanoseconds_at(time) - reference_->first.unix_nanoseconds;
        const uint64_t archive_time =
            reference_->first.ticks +
            std::llround(since_start * reference_->ticks_per_nanosecond());
        offsets.push_back({time, static_cast<int64_t>(archive_time - time)});
    }
    return offsets;
}

}  // namespace waitscope::archive
