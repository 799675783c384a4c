#pragma once

#include "formats/replay/scene.h"

namespace waitscope::formats {

// Writes a CTF 1.8 trace for Trace Compass's OTF2 plug-in into an empty folder. Returns how many
// receives were left out, since the plug-in would find no send for them.
uint64_t write_ctf(const Scene& scene, const Path& folder);

// Whether all in the folder is what write_ctf makes.
bool holds_only_ctf(const Path& folder);

}  // namespace waitscope::formats
