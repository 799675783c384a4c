#pragma once

#include "analysis/scan/scan.h"

namespace waitscope::analysis {

// Waits on pipes, sockets, semaphores, children and the GIL. All partitions must call it together.
WaitTables find_wakeup_waits(const Partition& partition, const Scan& scan,
                             const Table<Wakeup>& wakeups);

WaitTables find_gloo_waits(const Partition& partition, const Calls& calls,
                           const Table<GlooMember>& members);

}  // namespace waitscope::analysis
