#pragma once

#include "report/timeline/piece.h"

namespace waitscope::report {

// As much of a timeline as fits a file that can be mailed: all of it, as coarse as need be, and
// finer pieces around the findings' worst waits.
class Digest {
public:
    explicit Digest(const formats::Scene& scene);

    const MarkTable& marks() const { return table_; }
    void write(JsonWriter& json) const;

private:
    struct Plan {
        Piece piece;
        size_t most_spans;
        size_t spans = 0;

        void add(size_t track, const Span& span);
    };

    void plan_whole(const formats::Scene& scene);
    void plan_excerpts(const formats::Scene& scene);
    void fill(const formats::Scene& scene, LocationId location);

    IdVector<LocationId, Marks> marks_;
    MarkTable table_;
    IdVector<LocationId, std::vector<Plan>> plans_;  // The whole comes first.
};

}  // namespace waitscope::report
