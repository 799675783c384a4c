#pragma once

#include "analysis/tables/wakeups.h"

namespace waitscope::analysis {

// Finds what has ended each blocked call. All partitions must call it together.
Wakeups match_wakeups(const Partition& partition, const Table<WakeEvent>& events);

}  // namespace waitscope::analysis
