#include "report/timeline/span.h"

#include <algorithm>
#include <utility>

namespace waitscope::report {

// With more candidates than places, a newcomer takes the weakest one's.
void Blend::add(const Span& span) {
    if (count_++ == 0) {
        whole_ = span;
    }
    whole_.end = span.end;
    const double area = static_cast<double>(span.length()) * span.level;
    area_ += area;
    Vote* weakest = votes_.data();
    for (Vote& vote : votes_) {
        if (vote.what == span.what) {
            vote.weight += area;
            return;
        }
        weakest = vote.weight < weakest->weight ? &vote : weakest;
    }
    *weakest = {span.what, area};
}

Span Blend::take() {
    Span block = whole_;
    if (count_ > 1) {
        const Vote& winner =
            *std::max_element(votes_.begin(), votes_.end(),
                              [](const Vote& a, const Vote& b) { return a.weight < b.weight; });
        block.what = (winner.weight > 0 ? winner.what : block.what) & INT32_MAX;
        block.is_block = 1;
        block.level = static_cast<float>(
            area_ / static_cast<double>(std::max<Nanoseconds>(block.length(), 1)));
    }
    *this = {};
    return block;
}

size_t CoarseTrack::add(const Span& span, Nanoseconds resolution) {
    const size_t before = spans_.size();
    if (span.length() >= resolution) {
        finish();
        spans_.push_back(span);
    } else {
        if (span.end - pending_.start() > resolution) {
            finish();
        }
        pending_.add(span);
    }
    return spans_.size() - before;
}

void CoarseTrack::coarsen(Nanoseconds resolution) {
    finish();
    for (const Span& span : std::exchange(spans_, {})) {
        add(span, resolution);
    }
}

void CoarseTrack::finish() {
    if (pending_.count() > 0) {
        spans_.push_back(pending_.take());
    }
}

}  // namespace waitscope::report
