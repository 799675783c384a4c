#pragma once

#include "analysis/scan/scan.h"
#include "analysis/tables/members.h"
#include "analysis/tables/messages.h"

namespace waitscope::analysis {

// The tables of the first half of an analysis: what happened, what belongs together, and who
// waited.
struct WaitStates {
    Scan scan;
    Messages messages;
    Members members;
    Table<HandOver> hand_overs;
    Wakeups wakeups;
    Launches launches;
    WaitTables waits;
    bool follows_devices;  // If not, `launches` is empty.
};

// Scans the events, matches what they hold, and searches that for each pattern.
WaitStates find_wait_states(const Partition& partition, const otf2::ArchiveReader& archive,
                            const RegionCatalog& regions, const TimeMaps& corrections,
                            Ledgers& ledgers, ProblemTable& problems);

}  // namespace waitscope::analysis
