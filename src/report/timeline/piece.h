#pragma once

#include "report/timeline/span.h"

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

// Each as web/src/data/piece.ts reads it. All partitions must call it together.
std::vector<std::string> pieces_as_json(const formats::Scene& scene, std::vector<Piece> pieces);

}  // namespace waitscope::report
