#pragma once

#include "analysis/timeline.h"

namespace waitscope::analysis {

// Sizes a timeline's lists while they are filled. Left to double, they would copy every record and
// touch twice the memory, and touching memory is a fifth of the analysis's time.
class RecordGrowth {
public:
    // `spare` is the calling thread's, and keeps its capacity from one location to the next.
    RecordGrowth(Records& records, Records& spare, uint64_t file_size);

    void after_chunk(size_t bytes);
    void finish();

private:
    Records& records_;
    Records& spare_;
    const uint64_t file_size_;
    uint64_t bytes_read_ = 0;
};

}  // namespace waitscope::analysis
