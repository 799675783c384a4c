#pragma once

#include <tuple>
#include "analysis/tables/calls.h"
#include "analysis/tables/mpi.h"

namespace waitscope::analysis {

// What one process tells another about an epoch that concerns it.
struct EpochNotice {
    enum class Kind : uint8_t { Fence, Post, Complete, Lock };

    Kind kind;
    trace::WindowId window;
    uint32_t sequence;  // Counts the window's fences, or such epochs between the two.
    ProcessId from;
    SyncPoint at;  // The call that posted, completed or unlocked.
    Ticks enter;
    Ticks leave;
    Ticks time;                          // Of the record.
    std::optional<Ticks> last_transfer;  // When the last transfer to the receiver was issued.
    bool is_exclusive = false;
    size_t first_record = 0;  // The lock epoch, in the sender's records.
    size_t last_record = 0;

    auto key() const { return std::tuple(kind, window, sequence, from); }
};

// Both tables have all of a process's rows at its first location.
struct Epochs {
    Table<OneSided> records;     // Of all its threads, in order of time.
    Table<EpochNotice> notices;  // From other processes, in order of their keys.
};

Epochs match_epochs(const Partition& partition, const Calls& calls, const Table<OneSided>& records);

}  // namespace waitscope::analysis
