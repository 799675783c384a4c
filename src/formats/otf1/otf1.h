#pragma once

#include <set>

#include "formats/import/import.h"

// VampirTrace's Open Trace Format 1. Its events are in order already, so they go straight into the
// archive.
namespace waitscope::formats {

// `master` is the .otf file. `directory` must not hold an archive. The archive keeps `notes`.
Imported convert_otf1(const Path& master, const Path& directory, std::set<std::string> notes);

// Whether it is named like the definitions or events of a trace beside it.
bool is_part_of_otf1(const Path& file);

}  // namespace waitscope::formats
