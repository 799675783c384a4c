#pragma once

#include "formats/import/capture.h"

namespace waitscope::formats {

// Reads a database of schema 3, as AMD's rocprofv3 and rocprofiler-systems write it.
void read_rocpd(const Path& file, Capture& capture);

}  // namespace waitscope::formats
