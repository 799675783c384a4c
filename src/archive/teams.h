#pragma once

#include "archive/ranks.h"
#include "codec/translation.h"
#include "otf2/archive_writer.h"

namespace waitscope::archive {

// Defines OpenMP's teams, and each process's threads, as communicators. Those of MPI must have been
// defined. `translations` has one for each rank.
void add_teams(otf2::ArchiveWriter& writer, const Ranks& ranks,
               std::vector<codec::Translation>& translations);

}  // namespace waitscope::archive
