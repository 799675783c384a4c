#pragma once

#include <cstdint>

#include "analysis/vocabulary.h"

namespace waitscope::analysis {

inline constexpr size_t most_call_paths = size_t{1} << 24;

// A packed list of (call path, time). Most entries take one word:
//
//     0  path:9  ticks:22
//     10 ticks>>32:6 path:24   ticks:32
//     11 zero:6      path:24   ticks:32   ticks>>32:32
class TimeLog {
public:
    explicit TimeLog(store::Store& store) : words_(store) {}

    // Where the next entry will begin.
    size_t size() const { return words_.size(); }
    void shrink_to_fit() { words_.shrink_to_fit(); }

    [[gnu::always_inline]] void append(uint32_t path, Ticks time) {
        const auto ticks = static_cast<uint64_t>(time);
        if (path < (1U << 9) && ticks < (1U << 22)) [[likely]] {
            words_.push_back(path << 22 | static_cast<uint32_t>(ticks));
        } else {
            append_long(path, ticks);
        }
    }

    // Calls visit(path, ticks) for the entries between two earlier values of size().
    template <class Visit>
    [[gnu::always_inline]] void for_each(size_t first, size_t last, Visit&& visit) const {
        while (first < last) {
            const std::span<const uint32_t> words = words_.contiguous(first, last);
            for (size_t next = 0; next < words.size();) {
                const uint32_t word = words[next++];
                if (word < (1U << 31)) [[likely]] {
                    visit(word >> 22, Ticks{word & ((1U << 22) - 1)});
                } else if (word != padding) {
                    const uint64_t low = words[next++];
                    const uint64_t high = word >> 30 == 2 ? (word >> 24) & 0x3f : words[next++];
                    visit(word & ((1U << 24) - 1), static_cast<Ticks>(high << 32 | low));
                }
            }
            first += words.size();
        }
    }

private:
    // Fills the end of a block, so that no entry lies in two.
    static constexpr uint32_t padding = UINT32_MAX;

    [[gnu::noinline]] void append_long(uint32_t path, uint64_t ticks) {
        constexpr size_t per_block = Column<uint32_t>::rows_per_block;
        while (words_.size() % per_block + 3 > per_block) {
            words_.push_back(padding);
        }
        const auto high = static_cast<uint32_t>(ticks >> 32);
        const bool needs_third_word = high >= (1U << 6);
        words_.push_back(needs_third_word ? 3U << 30 | path : 2U << 30 | high << 24 | path);
        words_.push_back(static_cast<uint32_t>(ticks));
        if (needs_third_word) {
            words_.push_back(high);
        }
    }

    Column<uint32_t> words_;
};

}  // namespace waitscope::analysis
