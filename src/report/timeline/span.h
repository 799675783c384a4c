#pragma once

#include <array>
#include <vector>

#include "formats/replay/scene.h"

namespace waitscope::report {

using formats::Nanoseconds;
using formats::WaitSpan;
using trace::LocationId;

// A stretch of a track: one call, wait or counter's reading, or a block of several short ones.
struct Span {
    Nanoseconds start;
    Nanoseconds end;
    uint32_t what : 31;  // A region or a metric; in a block, the one with most of its time.
    uint32_t is_block : 1;
    float level;  // The mean over time of a counter's value, or of 1 for each call or wait.

    Nanoseconds length() const { return end - start; }
};

inline Span span_of(Nanoseconds start, Nanoseconds end, size_t what, double level = 1) {
    return {start, end, static_cast<uint32_t>(what) & INT32_MAX, 0, static_cast<float>(level)};
}

// A location's tracks. The spans of one are in order, and do not overlap.
namespace track {
inline constexpr size_t waits = 0;
inline constexpr size_t unfed = 1;  // It is not drawn. Only "Why?" leads through it.
inline constexpr size_t critical = 2;
inline constexpr size_t first_depth = 3;
inline constexpr size_t most_depths = 64;
inline constexpr size_t first_counter = first_depth + most_depths;
}  // namespace track

// Makes one span of several in a row.
class Blend {
public:
    size_t count() const { return count_; }
    Nanoseconds start() const { return whole_.start; }
    [[gnu::always_inline]] void add(const Span& span) {
        if (count_++ == 0) {
            whole_ = span;
            votes_.front().what = span.what;
        }
        whole_.end = span.end;
        const double area = static_cast<double>(span.length()) * span.level;
        area_ += area;
        for (Vote& vote : votes_) {
            if (vote.what == span.what) {
                vote.weight += area;
                return;
            }
        }
        replace_weakest({span.what, area});
    }

    // A single span comes out as it went in.
    Span take();

private:
    struct Vote {
        uint32_t what;
        double weight;
    };

    void replace_weakest(Vote newcomer);

    Span whole_{};
    size_t count_ = 0;
    double area_ = 0;
    std::array<Vote, 6> votes_{};
};

// A track in which spans that are shorter than the resolution are blended into blocks.
class CoarseTrack {
public:
    // Returns by how many spans the track has grown.
    [[gnu::always_inline]] size_t add(const Span& span, Nanoseconds resolution) {
        const bool is_short = span.length() < resolution;
        if (is_short && span.end - pending_.start() <= resolution) [[likely]] {
            pending_.add(span);
            return 0;
        }
        return add_apart(span, is_short);
    }

    void coarsen(Nanoseconds resolution);
    void finish();

    const std::vector<Span>& spans() const { return spans_; }

private:
    size_t add_apart(const Span& span, bool is_short);

    std::vector<Span> spans_;
    Blend pending_;
};

}  // namespace waitscope::report
