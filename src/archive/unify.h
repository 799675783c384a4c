#pragma once

#include "archive/journal.h"
#include "otf2/anchor.h"

namespace waitscope::archive {

// What is known about the recorded command beyond its journals, a line for each fact.
struct CommandFacts {
    std::vector<std::string> failures;
    std::vector<std::string> unrecorded_programs;
};

// Moves the processes' event files into `archive`'s folder and ends them properly, then writes the
// rest of the archive into the folder `staging`. Events are not rewritten.
void unify(const std::vector<Journal>& journals, const CommandFacts& command,
           const otf2::ArchivePaths& archive, const Path& staging);

}  // namespace waitscope::archive
