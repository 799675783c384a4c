#pragma once

#include "archive/journal.h"
#include "archive/run_properties.h"
#include "otf2/anchor.h"

namespace waitscope::archive {

// Puts the threads' event files, properly ended, and their mapping tables into `archive`'s folder,
// and writes the rest of the archive into the folder `staging`. Events are not rewritten. The
// result is the same on any number of threads.
void unify(const std::vector<Journal>& journals, const CommandFacts& command,
           const otf2::ArchivePaths& archive, const Path& staging);

}  // namespace waitscope::archive
