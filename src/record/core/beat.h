#pragma once

#include "record/core/open_files.h"
#include "record/core/sighting.h"
#include "record/system/clock.h"

namespace waitscope::record {

// What the heartbeat's thread does each time that it wakes.
class Beat {
public:
    static constexpr long pause = 250'000'000;  // Between two beats, in nanoseconds.

    explicit Beat(bool may_open_files) : may_open_files_(may_open_files) {}

    // It ends early once `must_stop` is set.
    void take(const std::atomic<uint32_t>& must_stop);
    // Tells readers that no more are going to come.
    void take_last();

private:
    void look_at(OpenFile& file, bool may_publish);
    void publish(OpenFile& file);
    void sync_mapped_file();

    bool may_open_files_;
    Sighter sighter_;
    layout::LiveHeader* to_sync_ = nullptr;
    ClockReading now_{};
    uint64_t interval_ = 0;  // Between two beats that publish, in nanoseconds.
    uint64_t published_at_ = 0;
    bool has_published_a_stall_ = false;  // In this beat.
};

}  // namespace waitscope::record
