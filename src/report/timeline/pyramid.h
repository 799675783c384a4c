#pragma once

#include "report/timeline/index_file.h"
#include "report/timeline/span.h"

namespace waitscope::report {

// A track on disk. Each level has a block for every few spans of the one below, so that a window
// costs about as much as it has pixels, however long the track is.
class Pyramid {
public:
    void add(IndexFile& file, Span span) { add_from(0, file, span); }
    void finish(IndexFile& file);

    CoarseTrack window(const IndexFile& file, Nanoseconds from, Nanoseconds to,
                       Nanoseconds resolution) const;

    // The single spans.
    size_t size() const { return levels_.empty() ? 0 : levels_.front().size; }
    const Span& at(const IndexFile& file, size_t index) const;
    size_t first_to_end_after(const IndexFile& file, Nanoseconds time) const;

private:
    struct Level {
        std::vector<IndexFile::List<Span>> pages;
        size_t size = 0;
        std::vector<Span> open_page;
        Blend open_block;
    };

    void add_from(size_t height, IndexFile& file, Span span);

    std::vector<Level> levels_;
};

}  // namespace waitscope::report
