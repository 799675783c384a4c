#pragma once

#include "report/json_writer.h"
#include "report/timeline/marks.h"

namespace waitscope::report {

// What the page draws: a location's tracks within a window.
struct Piece {
    LocationId location;
    Nanoseconds from;
    Nanoseconds to;
    Nanoseconds resolution = 0;  // 0 if nothing is blended.
    size_t most_links = 0;       // With more, it has none, and says how many.
    std::vector<CoarseTrack> tracks{};
};

// As web/src/data/timeline.ts reads it.
void write_piece(JsonWriter& json, const Piece& piece, const MarkTable& marks);

}  // namespace waitscope::report
