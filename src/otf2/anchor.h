#pragma once

#include <cstdint>

#include "base/file.h"
#include "trace/refs.h"

namespace waitscope::otf2 {

// Where the files of an archive are.
struct ArchivePaths {
    Path anchor;

    Path global_definitions() const;
    Path markers() const { return Path(anchor).replace_extension(".marker"); }
    Path folder() const;
    // Strings, since splitting thousands of paths into their parts takes longer than opening them.
    std::string events(trace::LocationRef location) const;
    std::string local_definitions(trace::LocationRef location) const;
};

// The archive that waitscope writes into `directory`.
ArchivePaths archive_in(const Path& directory);

// Takes an anchor file, or a folder that holds exactly one.
ArchivePaths find_archive(const Path& trace);

// Throws an Error that names the defect, where libotf2 would give a vague one or misbehave.
void check_anchor(const Path& anchor);

}  // namespace waitscope::otf2
