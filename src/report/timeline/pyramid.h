#pragma once

#include "report/timeline/span.h"

namespace waitscope::report {

// A track of any length. Each level has a block for every few spans of the one below, so that a
// window costs about as much as it has pixels.
class Pyramid {
public:
    explicit Pyramid(store::Store& store) { levels_.emplace_back(store); }

    void add(const Span& span) { add_from(0, span); }
    void finish();

    CoarseTrack window(Nanoseconds from, Nanoseconds to, Nanoseconds resolution) const;
    const store::Column<Span>& single_spans() const { return levels_.front().spans; }

private:
    struct Level {
        explicit Level(store::Store& store) : spans(store) {}

        store::Column<Span> spans;
        Blend open_block;
    };

    void add_from(size_t height, Span span);

    std::vector<Level> levels_;
};

}  // namespace waitscope::report
