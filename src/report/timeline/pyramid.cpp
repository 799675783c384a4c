#include "report/timeline/pyramid.h"

namespace waitscope::report {
namespace {

constexpr size_t fan_out = 8;
constexpr size_t page_size = 2048;

}  // namespace

void Pyramid::add_from(size_t height, IndexFile& file, Span span) {
    for (;; ++height) {
        levels_.resize(std::max(levels_.size(), height + 1));
        Level& level = levels_[height];
        ++level.size;
        level.open_page.push_back(span);
        if (level.open_page.size() == page_size) {
            level.pages.push_back(file.append(level.open_page));
            level.open_page.clear();
        }
        level.open_block.add(span);
        if (level.open_block.count() < fan_out) {
            return;
        }
        span = level.open_block.take();
    }
}

void Pyramid::finish(IndexFile& file) {
    for (size_t height = 0; height < levels_.size(); ++height) {
        if (height + 1 < levels_.size() && levels_[height].open_block.count() > 0) {
            add_from(height + 1, file, levels_[height].open_block.take());
        }
        Level& level = levels_[height];
        level.pages.push_back(file.append(level.open_page));
        level.open_page = std::vector<Span>();
    }
}

const Span& Pyramid::at(const IndexFile& file, size_t index) const {
    return file[levels_.front().pages[index / page_size]][index % page_size];
}

size_t Pyramid::first_to_end_after(const IndexFile& file, Nanoseconds time) const {
    size_t low = 0;
    for (size_t high = size(); low < high;) {
        const size_t middle = (low + high) / 2;
        if (at(file, middle).end > time) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

CoarseTrack Pyramid::window(const IndexFile& file, Nanoseconds from, Nanoseconds to,
                            Nanoseconds resolution) const {
    struct Siblings {
        size_t height;
        size_t next;
        size_t end;
    };

    CoarseTrack track;
    std::vector<Siblings> open;
    if (!levels_.empty()) {
        open.push_back({levels_.size() - 1, 0, levels_.back().size});
    }
    while (!open.empty()) {
        if (open.back().next == open.back().end) {
            open.pop_back();
            continue;
        }
        const size_t height = open.back().height;
        const size_t index = open.back().next++;
        const Span& span = file[levels_[height].pages[index / page_size]][index % page_size];
        if (span.end < from || span.start > to) {
            continue;
        }
        if (height == 0 || span.length() < resolution) {
            track.add(span, resolution);
        } else {
            open.push_back({height - 1, index * fan_out,
                            std::min((index + 1) * fan_out, levels_[height - 1].size)});
        }
    }
    track.finish();
    return track;
}

}  // namespace waitscope::report
