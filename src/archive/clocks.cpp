#include "archive/clocks.h"

#include <algorithm>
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

Clocks::Clocks(const Ranks& ranks) : reference_(nullptr) {
    for (const Rank& rank : ranks.ranks) {
        if (rank.journal == nullptr) {
            continue;
        }
        const ClockReading& first = rank.journal->readings.front();
        Clock& clock =
            clocks_.try_emplace(rank.journal->clock_name, Clock{first, first}).first->second;
        for (const ClockReading& reading : rank.journal->readings) {
            clock.first = reading.ticks < clock.first.ticks ? reading : clock.first;
            clock.last = reading.ticks > clock.last.ticks ? reading : clock.last;
        }
        reference_ = reference_ != nullptr ? reference_ : &clock;
        // Only the first world's rank 0 is sure to be on the archive's clock.
        if (rank.world == 0 && ranks.ranks.front().journal != nullptr &&
            !rank.journal->syncs.empty()) {
            clock.syncs = rank.journal->syncs;
        }
    }
}

bool Clocks::rest_on_wall_clocks() const {
    return std::any_of(clocks_.begin(), clocks_.end(), [&](const auto& entry) {
        return &entry.second != reference_ && entry.second.syncs.empty();
    });
}

uint64_t Clocks::ticks_per_second() const {
    return std::llround(reference_->ticks_per_nanosecond() * 1e9L);
}

uint64_t Clocks::unix_nanoseconds_at(uint64_t archive_time) const {
    return std::llround(reference_->unix_nanoseconds_at(archive_time));
}

uint64_t Clocks::ticks_at(const Journal& journal, uint64_t unix_nanoseconds) const {
    const Clock& clock = clocks_.at(journal.clock_name);
    return clock.last.ticks +
           std::llround(difference(unix_nanoseconds, clock.last.unix_nanoseconds) *
                        clock.ticks_per_nanosecond());
}

std::vector<codec::ClockOffset> Clocks::offsets(const Journal& journal) const {
    const Clock& clock = clocks_.at(journal.clock_name);
    if (&clock == reference_) {
        return {};
    }
    const auto offset_at = [](uint64_t own, uint64_t reference) {
        return codec::ClockOffset{own, static_cast<int64_t>(reference - own)};
    };
    const std::vector<ClockSync>& syncs = clock.syncs;
    if (syncs.size() >= 2 && syncs.back().own > syncs.front().own) {
        return {offset_at(syncs.front().own, syncs.front().reference),
                offset_at(syncs.back().own, syncs.back().reference)};
    }
    const long double since_start =
        difference(clock.first.unix_nanoseconds, reference_->first.unix_nanoseconds);
    const ClockSync by_wall_clocks{
        clock.first.ticks,
        reference_->first.ticks + std::llround(since_start * reference_->ticks_per_nanosecond())};
    const ClockSync start = syncs.empty() ? by_wall_clocks : syncs.front();
    // Two points far apart, so that rounding to ticks does not tilt the line.
    constexpr uint64_t span = uint64_t{1} << 44;
    const uint64_t its_span =
        std::llround(span / clock.ticks_per_nanosecond() * reference_->ticks_per_nanosecond());
    return {offset_at(start.own, start.reference),
            offset_at(start.own + span, start.reference + its_span)};
}

}  // namespace waitscope::archive
