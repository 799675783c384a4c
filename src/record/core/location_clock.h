#pragma once

#include "record/core/process.h"

namespace waitscope::record {

// The process's clock as one location reads it. It never goes back, even if the thread moves to a
// core whose counter is behind.
class LocationClock {
public:
    uint64_t now() {
        const uint64_t time = this_process.clock().now();
        latest_ = time > latest_ ? time : latest_;
        return latest_;
    }

    // What `now` returned last.
    uint64_t latest() const { return latest_; }

private:
    uint64_t latest_ = 0;
};

}  // namespace waitscope::record
