#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace waitscope::record::cuda {

// Some of the latest eight million calls, by CUPTI's ids, which count up. Its records of a call
// come within seconds. Only the pages that hold a member take memory.
class CallSet {
public:
    void assign(uint32_t id, bool is_member) {
        if (contains(id) != is_member) {
            words_[index_of(id)].fetch_xor(bit_of(id), std::memory_order_relaxed);
        }
    }

    bool contains(uint32_t id) const {
        return (words_[index_of(id)].load(std::memory_order_relaxed) & bit_of(id)) != 0;
    }

private:
    static constexpr size_t word_count = size_t{1} << 17;

    static size_t index_of(uint32_t id) { return id / 64 % word_count; }
    static uint64_t bit_of(uint32_t id) { return uint64_t{1} << (id % 64); }

    std::array<std::atomic<uint64_t>, word_count> words_{};
};

}  // namespace waitscope::record::cuda
