#include "report/timeline/pyramid.h"

namespace waitscope::report {
namespace {

constexpr size_t fan_out = 8;

}  // namespace

void Pyramid::add_from(size_t height, Span span) {
    for (;; ++height) {
        if (height == levels_.size()) {
            levels_.emplace_back(single_spans().store());
        }
        Level& level = levels_[height];
        level.spans.push_back(span);
        level.open_block.add(span);
        if (level.open_block.count() < fan_out) {
            return;
        }
        span = level.open_block.take();
    }
}

void Pyramid::finish() {
    for (size_t height = 0; height < levels_.size(); ++height) {
        if (height + 1 < levels_.size() && levels_[height].open_block.count() > 0) {
            add_from(height + 1, levels_[height].open_block.take());
        }
        levels_[height].spans.shrink_to_fit();
    }
}

CoarseTrack Pyramid::window(Nanoseconds from, Nanoseconds to, Nanoseconds resolution) const {
    struct Siblings {
        size_t height;
        size_t next;
        size_t end;
    };

    CoarseTrack track;
    std::vector<Siblings> open{{levels_.size() - 1, 0, levels_.back().spans.size()}};
    while (!open.empty()) {
        if (open.back().next == open.back().end) {
            open.pop_back();
            continue;
        }
        const size_t height = open.back().height;
        const size_t index = open.back().next++;
        const Span& span = levels_[height].spans[index];
        if (span.end < from || span.start > to) {
            continue;
        }
        if (height == 0 || span.length() < resolution) {
            track.add(span, resolution);
        } else {
            open.push_back({height - 1, index * fan_out,
                            std::min((index + 1) * fan_out, levels_[height - 1].spans.size())});
        }
    }
    track.finish();
    return track;
}

}  // namespace waitscope::report
