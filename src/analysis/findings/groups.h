#pragma once

#include <vector>

#include "analysis/path_tree.h"

namespace waitscope::analysis {

// Call paths that are one cause to the user.
struct CauseGroups {
    struct Group {
        CallPathId path;  // The costliest of them, or their common caller.
        bool includes_callees;
    };

    static constexpr uint32_t no_group = UINT32_MAX;

    std::vector<Group> groups;
    std::vector<uint32_t> group_of_path;
};

// A function whose cost reaches `threshold` is a group, from wherever it is called. Smaller costs
// add up in their callers until they reach it there.
CauseGroups group_causes(const RegionCatalog& regions, const CallTree& tree,
                         const std::vector<double>& cost_of_path, double threshold);

}  // namespace waitscope::analysis
