#pragma once

#include "analysis/tables/threads.h"

namespace waitscope::analysis {

// Finds the release by another thread that each acquisition followed. Rows are in order of their
// acquisitions.
Table<HandOver> match_locks(const Partition& partition, const Table<LockEvent>& events);

}  // namespace waitscope::analysis
