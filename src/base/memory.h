#pragma once

#include <cstdint>

#include "base/file.h"

namespace waitscope {

// The bytes that this process can still get, from the machine and within each of its cgroups.
// `root` is what /proc and /sys lie under.
uint64_t available_memory(const Path& root = "/");

// The bytes that it holds, without the mapped files that the kernel can drop.
uint64_t used_memory();

}  // namespace waitscope
