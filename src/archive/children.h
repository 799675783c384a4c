#pragma once

#include <vector>

#include "archive/ranks.h"

namespace waitscope::archive {

struct UnrecordedChildren {
    uint64_t count = 0;
    std::vector<uint32_t> parents;  // Their ranks, ascending.
};

// The child processes that are not recorded, and have started none that is, as a shell may.
UnrecordedChildren find_unrecorded_children(const Ranks& ranks);

}  // namespace waitscope::archive
