#pragma once

#include <set>

#include "archive/call_trees.h"
#include "archive/clocks.h"

namespace waitscope::archive {

// What the call trees' names reveal about the recording itself.
struct CallTreeFacts {
    std::set<std::string> throttled;
    std::set<uint32_t> ranks_with_static_openmp;
};

// Defines everything that the threads' events refer to, and writes each thread's mapping tables and
// clock offsets beside its event file in `archive`. Refs are handed out by rank and then by thread.
CallTreeFacts write_translations(const Ranks& ranks, const Clocks& clocks, const CodeNames& names,
                                 CallTrees& call_trees, otf2::ArchiveWriter& writer,
                                 const otf2::ArchivePaths& archive);

}  // namespace waitscope::archive
