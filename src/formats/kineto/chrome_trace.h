#pragma once

#include "formats/import/capture.h"

namespace waitscope::formats {

// Reads the Chrome trace JSON of PyTorch's Kineto, of rocprof and of others. Returns false if the
// file is JSON without trace events.
bool read_chrome_trace(const Path& file, Capture& capture);

}  // namespace waitscope::formats
