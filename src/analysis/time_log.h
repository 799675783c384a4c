#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trace/definitions.h"

namespace waitscope::analysis {

// A packed list of (call path, time). Most entries take one word:
//
//     0  path:9  ticks:22
//     10 ticks>>32:6 path:24   ticks:32
//     11 unused:6    path:24   ticks:32   ticks>>32:32
using TimeLog = std::vector<uint32_t>;

inline constexpr size_t most_call_paths = size_t{1} << 24;

inline void append_time(TimeLog& log, uint32_t path, trace::Ticks time) {
    const auto ticks = static_cast<uint64_t>(time);
    const auto low = static_cast<uint32_t>(ticks);
    const auto high = static_cast<uint32_t>(ticks >> 32);
    if (path < (1U << 9) && ticks < (1U << 22)) [[likely]] {
        log.push_back(path << 22 | low);
    } else if (high < (1U << 6)) {
        log.insert(log.end(), {2U << 30 | high << 24 | path, low});
    } else {
        log.insert(log.end(), {3U << 30 | path, low, high});
    }
}

// Calls visit(path, ticks).
template <class Visit>
[[gnu::always_inline]] inline void for_each_time(std::span<const uint32_t> words, Visit&& visit) {
    for (size_t next = 0; next < words.size();) {
        const uint32_t word = words[next++];
        if (word < (1U << 31)) [[likely]] {
            visit(word >> 22, trace::Ticks{word & ((1U << 22) - 1)});
        } else {
            const uint64_t low = words[next++];
            const uint64_t high = word >> 30 == 2 ? (word >> 24) & 0x3f : words[next++];
            visit(word & ((1U << 24) - 1), static_cast<trace::Ticks>(high << 32 | low));
        }
    }
}

}  // namespace waitscope::analysis
