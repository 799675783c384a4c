#pragma once

#include <map>
#include <string>
#include <vector>

#include "archive/ranks.h"
#include "codec/translation.h"

namespace waitscope::archive {

// Relates the hosts' clocks to that of the first process, whose ticks the archive keeps. All
// processes on one clock get the same offsets, so their order among each other stays exact.
class Clocks {
public:
    explicit Clocks(const Ranks& ranks);

    uint64_t ticks_per_second() const;
    uint64_t unix_nanoseconds_at(uint64_t archive_time) const;
    // On the process's own clock.
    uint64_t ticks_at(const Journal& journal, uint64_t unix_nanoseconds) const;
    // Of the process's own clock.
    long double ticks_per_nanosecond(const Journal& journal) const {
        return clocks_.at(journal.clock_name).ticks_per_nanosecond();
    }
    bool rest_on_wall_clocks() const;
    // None on the archive's own clock.
    std::vector<codec::ClockOffset> offsets(const Journal& journal) const;

private:
    struct Clock {
        ClockReading first;
        ClockReading last;
        std::vector<ClockSync> syncs{};

        long double ticks_per_nanosecond() const;
        long double unix_nanoseconds_at(uint64_t ticks) const;
    };

    std::map<std::string, Clock> clocks_;
    const Clock* reference_;
};

}  // namespace waitscope::archive
