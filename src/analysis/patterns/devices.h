#pragma once

#include "analysis/tables/calls.h"
#include "analysis/tables/devices.h"
#include "analysis/tables/locations.h"
#include "analysis/tables/waits.h"

// The waits between hosts and devices.
namespace waitscope::analysis {

struct StreamGaps {
    WaitTables waits;
    // A row for each piece of work: the work on another stream that it had to wait for, or null.
    Table<WorkRef> holders;
    // Where a stream has waited ahead of its first piece of work, the time from which it did.
    ByLocation<std::optional<Ticks>> waiting_since;
};

// Explains the gap before each piece of work.
StreamGaps find_stream_gaps(const Partition& partition, const Locations& locations,
                            const Calls& calls, const DeviceTables& devices,
                            const Launches& launches);

// A stream's time begins with its first piece of work, or with its wait for that.
Calls with_first_gaps(const Partition& partition, Calls calls, const DeviceTables& devices,
                      const StreamGaps& gaps);

// The calls that go on until a kernel or a copy has ended.
WaitTables find_host_waits(const Partition& partition, const Calls& calls,
                           const DeviceTables& devices, const Launches& launches,
                           const Table<WorkRef>& holders);

// What the threads that drive devices go on from, other than each process's first.
WaitTables find_thread_beginnings(const Partition& partition, const Locations& locations,
                                  const DeviceTables& devices, const Launches& launches);

// The waits of collective kernels for those of other ranks.
WaitTables find_kernel_waits(const Partition& partition, const Calls& calls,
                             const Table<DeviceWork>& work, ProblemTable& problems);

}  // namespace waitscope::analysis
