#pragma once

#include "analysis/ledger.h"
#include "analysis/tables/calls.h"
#include "analysis/tables/locations.h"
#include "analysis/tables/waits.h"

namespace waitscope::analysis {

// The waits of a serial interval, each tick of which idles `threads` other threads.
struct IdleRange {
    uint32_t first_wait;
    uint32_t end_wait;
    double threads;
};

// Charges idle OpenMP threads, and their cost to the serial code of their masters. Returns the
// waits that prolonged that code.
Table<IdleRange> charge_idle_threads(const Partition& partition, const Locations& locations,
                                     const Calls& calls,
                                     const Table<CallInterval>& serial_intervals,
                                     const Table<Wait>& waits, Ledgers& ledgers);

}  // namespace waitscope::analysis
