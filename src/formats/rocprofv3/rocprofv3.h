#pragma once

#include "formats/import/capture.h"

namespace waitscope::formats {

// Reads what `rocprofv3 --output-format json` writes, gzipped or not.
void read_rocprofv3(const Path& file, Capture& capture);

}  // namespace waitscope::formats
