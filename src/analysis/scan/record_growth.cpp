#include "analysis/scan/record_growth.h"

#include <algorithm>

namespace waitscope::analysis {

RecordGrowth::RecordGrowth(Records& records, Records& spare, uint64_t file_size)
    : records_(records), spare_(spare), file_size_(file_size) {
    records_.zip(spare_, [](auto& list, auto& spare_list) { list.swap(spare_list); });
}

// Reserves for the rest of the file at the rate so far. Pages that stay empty cost nothing.
void RecordGrowth::after_chunk(size_t bytes) {
    bytes_read_ += bytes;
    if (bytes == 0 || bytes_read_ >= file_size_) {
        return;
    }
    const auto so_far = static_cast<double>(bytes_read_);
    const double soon = 1 + 2 * static_cast<double>(bytes) / so_far;
    const double at_end = std::min(1.1 * static_cast<double>(file_size_) / so_far, 1024.0);
    records_.zip(spare_, [&](auto& list, auto& /*spare_list*/) {
        const auto size = static_cast<double>(list.size());
        if (size * std::min(soon, at_end) > static_cast<double>(list.capacity())) {
            list.reserve(static_cast<size_t>(size * std::max(soon, at_end)));
        }
    });
}

// A small list's slack would share its pages with other data, so it gets a copy that fits.
void RecordGrowth::finish() {
    records_.zip(spare_, [](auto& list, auto& spare_list) {
        constexpr size_t small_list_bytes = size_t{256} * 1024;
        if (list.size() * sizeof(list.front()) < small_list_bytes) {
            list.swap(spare_list);
            list = spare_list;
            spare_list.clear();
        }
    });
}

}  // namespace waitscope::analysis
