#include "formats/otf1/requests.h"

#include <algorithm>
#include <utility>

namespace waitscope::formats::otf1 {

std::optional<uint64_t> OpenRequests::post(uint64_t request) {
    constexpr size_t most = 16384;
    open_.insert(request);
    if (!std::exchange(is_batch_open_, true)) {
        batch_starts_.insert(request);
    }
    if (batch_starts_.size() > most) {
        batch_starts_.erase(batch_starts_.begin());
    }
    return open_.size() > most ? std::optional(open_.extract(open_.begin()).value()) : std::nullopt;
}

// Of those that still have a request.
uint64_t OpenRequests::start_of_latest_batch() {
    end_batch();
    while (!batch_starts_.empty() && open_.lower_bound(*batch_starts_.rbegin()) == open_.end()) {
        batch_starts_.erase(*batch_starts_.rbegin());
    }
    return batch_starts_.empty() ? 0 : *batch_starts_.rbegin();
}

std::optional<uint64_t> OpenRequests::take_one(uint64_t after) {
    const auto found = open_.lower_bound(std::max(start_of_latest_batch(), after + 1));
    return found != open_.end() ? std::optional(open_.extract(found).value()) : std::nullopt;
}

std::vector<uint64_t> OpenRequests::take_batch() {
    const auto first = open_.lower_bound(start_of_latest_batch());
    std::vector<uint64_t> batch(first, open_.end());
    open_.erase(first, open_.end());
    return batch;
}

}  // namespace waitscope::formats::otf1
