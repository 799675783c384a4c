#pragma once

#include "record/layout.h"

namespace waitscope::record {

// With --summary, a location adds up each node's time and visits in a mapped file.
class Summary {
public:
    // Null if the file cannot be made, and only then does `error` count.
    static Summary* create(uint32_t thread, uint64_t time, int& error);
    // Gives back the disk space that so few nodes do not need.
    void shrink(uint32_t thread, uint32_t nodes) const;
    ~Summary();

    // `current` is the node that was running until then.
    void enter(uint64_t time, uint32_t current, uint32_t node);
    void leave(uint64_t time, uint32_t current, uint32_t node, uint64_t calls);
    void sample(uint64_t time, uint32_t node, bool is_typical);
    void skip_to(uint64_t time) { charged_until_ = time; }

private:
    void charge(uint64_t time, uint32_t row);
    void cross(uint64_t time, uint32_t current, uint32_t next_gap);

    layout::Sum* sums_ = nullptr;
    uint64_t charged_until_ = 0;
    // A gap between two events is named by the first. One that is too short for a sample of its own
    // is taken to be like the last that had one.
    uint32_t gap_ = 0;
    uint32_t sampled_rows_[2 * layout::most_sums];
};

}  // namespace waitscope::record
