#pragma once

#include "analysis/tables/mpi.h"

namespace waitscope::analysis {

// Half of a request whose other half is not on the same location.
struct LooseEnd {
    enum class Kind : uint8_t { Send, Posting, SendCompletion, ReceiveCompletion, Cancellation };

    Kind kind;
    uint64_t request;
    Ticks time;
    SyncPoint at;
    size_t index;  // In the location's sends or receives, for those kinds.
};

// Completes the sends and receives that one thread of a process began and another completed.
PointToPoint join_loose_ends(const Partition& partition, PointToPoint records,
                             const Table<LooseEnd>& loose_ends, ProblemTable& problems);

}  // namespace waitscope::analysis
