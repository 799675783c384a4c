#pragma once

#include "analysis/clocks/time_map.h"
#include "analysis/ledger.h"
#include "analysis/path_tree.h"
#include "analysis/tables/calls.h"
#include "analysis/tables/devices.h"
#include "analysis/tables/locations.h"
#include "analysis/tables/threads.h"
#include "analysis/tables/waits.h"
#include "analysis/tables/wakeups.h"
#include "otf2/archive_reader.h"

namespace waitscope::analysis {

// All that is kept of the events.
struct Scan {
    explicit Scan(const Partition& partition)
        : locations(partition),
          calls(partition),
          point_to_point(partition),
          collectives(partition),
          one_sided(partition),
          threads(partition),
          devices(partition),
          wake_events(partition),
          annotations(partition),
          origins(partition) {}

    Locations locations;
    Calls calls;
    PointToPoint point_to_point;
    Table<Collective> collectives;
    Table<OneSided> one_sided;
    ThreadTables threads;
    DeviceTables devices;
    Table<WakeEvent> wake_events;
    Table<Annotation> annotations;  // Of first threads, in order of their Leaves.
    // At forks, and at MPI_Init. They join the other dependencies later.
    Table<Dependency> origins;
};

// Reads each of the partition's locations once.
Scan scan_events(const Partition& partition, const otf2::ArchiveReader& archive,
                 const RegionCatalog& regions, const TimeMaps& corrections, Ledgers& ledgers,
                 ProblemTable& problems);

}  // namespace waitscope::analysis
