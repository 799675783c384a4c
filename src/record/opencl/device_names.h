#pragma once

#include "record/opencl/library.h"

namespace waitscope::record::opencl {

// Writes the device into the journal unless it is there, and returns its key.
uint64_t define_device(cl_device_id device);

}  // namespace waitscope::record::opencl
