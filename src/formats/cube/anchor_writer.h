#pragma once

#include "analysis/result.h"

namespace waitscope::formats::cube {

// The order in which Cube numbers things: as its anchor lists them.
struct Layout {
    struct Metric {
        profile::MetricId id;
        bool is_whole = false;  // Its values are integers.
    };

    explicit Layout(const profile::Profile& profile);

    std::vector<Metric> metrics;
    bool adds_root = false;
    std::vector<profile::CallPathId> paths;  // With none for the added root.
    IdVector<profile::CallPathId, uint32_t> row_of_path;
    std::vector<trace::LocationId> locations;
    IdVector<trace::LocationId, uint32_t> column_of_location;
};

// Cube's users expect idle threads under `time`.
profile::MetricId parent_in_cube(const profile::Profile& profile, profile::MetricId metric);

std::string anchor_of(const analysis::Result& result, const Layout& layout);

}  // namespace waitscope::formats::cube
