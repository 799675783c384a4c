#pragma once

#include "record/core/location_clock.h"

namespace waitscope::record {

// Tells a location when it crosses a border of the --window. The borders are wall-clock times, and
// that clock is too slow to read at each event, so it is read only when a border is near.
class WindowWatch {
public:
    // Whether `is_outside` should be asked again, at this time in ticks.
    bool is_due(uint64_t time) const { return time >= next_check_; }
    bool is_outside(LocationClock& clock);

private:
    void report_missed_border() const;

    uint64_t next_check_ = UINT64_MAX;   // In ticks.
    uint64_t next_border_ = UINT64_MAX;  // In Unix nanoseconds.
};

}  // namespace waitscope::record
