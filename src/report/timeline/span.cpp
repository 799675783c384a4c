#include "report/timeline/span.h"

#include <algorithm>
#include <utility>

namespace waitscope::report {

// With more candidates than places, a newcomer takes the weakest one's.
void Blend::replace_weakest(Vote newcomer) {
    *std::ranges::min_element(votes_, {}, &Vote::weight) = newcomer;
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

size_t CoarseTrack::add_apart(const Span& span, bool is_short) {
    const size_t before = spans_.size();
    finish();
    if (is_short) {
        pending_.add(span);
    } else {
        spans_.push_back(span);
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
