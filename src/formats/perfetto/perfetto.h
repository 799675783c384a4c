#pragma once

#include "formats/replay/scene.h"

namespace waitscope::formats {

// Returns the size of the packets before compression, which decides whether a browser can hold
// them.
uint64_t write_perfetto(const Scene& scene, OutputFile& file);

}  // namespace waitscope::formats
