#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "analysis/mail.h"

namespace waitscope::analysis {

// What one process tells another about an epoch that concerns it.
struct EpochNotice {
    enum class Kind : uint8_t { Fence, Post, Complete, Lock };

    Kind kind;
    trace::WindowId window;
    uint32_t sequence;  // Counts the window's fences, or such epochs between the two.
    ProcessId from;
    Place place;  // The call that posted, completed or unlocked.
    Ticks enter;
    Ticks leave;
    Ticks time;                          // Of the record.
    std::optional<Ticks> last_transfer;  // When the last transfer to the receiver was issued.
    bool is_exclusive = false;
    size_t first_record = 0;  // The lock epoch, in the sender's records.
    size_t last_record = 0;

    auto key() const { return std::tuple(kind, window, sequence, from); }
};

// A process's one-sided records, of all its threads, in order of time.
std::vector<OneSided> one_sided_records(const Partition& partition, ProcessId process);

// Posts a notice to the first location of each process that the records concern.
void announce_epochs(const Partition& partition, ProcessId process, Mail<EpochNotice>& notices);

}  // namespace waitscope::analysis
