#pragma once

#include <algorithm>
#include <cstdint>

namespace waitscope::archive {

// From the first to the last of some events.
struct TimeExtent {
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;

    bool is_empty() const { return first > last; }

    void include(const TimeExtent& other) {
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
};

}  // namespace waitscope::archive
