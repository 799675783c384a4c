#pragma once

#include <array>
#include "analysis/tables/points.h"

namespace waitscope::analysis {

// The call path that a location was in at every moment, in order. The profile is the sum of the
// same segments, so whatever is drawn from them agrees with it.
//
//     0 new_calls:1 events:2 path:10 ticks:18
//     10 new_calls:3 events:3 path:24   ticks:32
//     11 unused:30                      path, new_calls, events, ticks, ticks>>32
class CallLog {
public:
    // Time in one call path, which begins where the previous segment ends.
    struct Segment {
        LocalPathId path;    // None outside all calls.
        uint32_t new_calls;  // How many of the path's innermost calls begin with it.
        uint32_t events;  // From the one that ended the previous segment to the one that ends this.
        Ticks length;
    };

    // Goes through the segments.
    class Reader {
    public:
        explicit Reader(const CallLog& log) : words_(log.words_) {}

        bool is_done() const { return ahead_.empty() && read_ == words_.size(); }

        [[gnu::always_inline]] Segment next() {
            const uint32_t word = next_word();
            if (word < (1U << 31)) [[likely]] {
                return {path_of(word >> 18 & 0x3ff), word >> 30, word >> 28 & 3, word & 0x3ffff};
            }
            if (word >> 30 == 2) {
                return {path_of(word & 0xffffff), word >> 27 & 7, word >> 24 & 7, next_word()};
            }
            Segment segment{path_of(next_word()), next_word(), next_word(), next_word()};
            segment.length |= Ticks{next_word()} << 32;
            return segment;
        }

    private:
        static LocalPathId path_of(uint32_t code) { return LocalPathId{code - 1}; }

        [[gnu::always_inline]] uint32_t next_word() {
            if (ahead_.empty()) [[unlikely]] {
                ahead_ = words_.contiguous(read_, words_.size());
                read_ += ahead_.size();
            }
            const uint32_t word = ahead_.front();
            ahead_ = ahead_.subspan(1);
            return word;
        }

        const Column<uint32_t>& words_;
        size_t read_ = 0;
        std::span<const uint32_t> ahead_;
    };

    explicit CallLog(store::Store& store) : words_(store) {}

    [[gnu::always_inline]] void append(const Segment& segment) {
        const uint32_t path = raw(segment.path) + 1;  // None becomes 0.
        const auto ticks = static_cast<uint64_t>(segment.length);
        const auto low = static_cast<uint32_t>(ticks);
        if ((segment.new_calls >> 1 | segment.events >> 2 | path >> 10 | ticks >> 18) == 0) {
            words_.push_back(segment.new_calls << 30 | segment.events << 28 | path << 18 | low);
        } else if ((segment.new_calls >> 3 | segment.events >> 3 | path >> 24 | ticks >> 32) == 0) {
            words_.push_back(2U << 30 | segment.new_calls << 27 | segment.events << 24 | path);
            words_.push_back(low);
        } else {
            words_.append(std::array{3U << 30, path, segment.new_calls, segment.events, low,
                                     static_cast<uint32_t>(ticks >> 32)});
        }
    }

    // When the first segment begins.
    Ticks start() const { return start_; }
    void set_start(Ticks time) { start_ = time; }

    void shrink_to_fit() { words_.shrink_to_fit(); }

private:
    Column<uint32_t> words_;
    Ticks start_ = 0;
};

}  // namespace waitscope::analysis
