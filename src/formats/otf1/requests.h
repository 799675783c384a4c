#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

namespace waitscope::formats::otf1 {

// A thread's open sends, or its open receives. OTF does not say which request a wait completes, and
// one with MPI_PROC_NULL never shows an end. So a wait is taken to complete the oldest request of
// the latest batch, which is all that were posted without a completion between them.
class OpenRequests {
public:
    // Returns a request that is given up, since there are too many.
    std::optional<uint64_t> post(uint64_t request);
    // Only a request that is younger than `after` is taken.
    std::optional<uint64_t> take_one(uint64_t after = 0);
    std::vector<uint64_t> take_batch();
    void end_batch() { is_batch_open_ = false; }
    bool is_batch_open() const { return is_batch_open_; }
    const std::set<uint64_t>& all() const { return open_; }

private:
    uint64_t start_of_latest_batch();

    std::set<uint64_t> open_;
    std::set<uint64_t> batch_starts_;
    bool is_batch_open_ = false;
};

}  // namespace waitscope::formats::otf1
