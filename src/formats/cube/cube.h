#pragma once

#include "analysis/result.h"
#include "base/file.h"

namespace waitscope::formats {

void write_cube(const analysis::Result& result, OutputFile& file);

// A report of Score-P's, of Scalasca's or of ours.
analysis::Result read_cube(const Path& file);

bool is_cube(const Path& file);

}  // namespace waitscope::formats
