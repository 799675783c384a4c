#pragma once

#include <cstdint>

#include "base/file.h"

namespace waitscope {

// The bytes that this process can still get, from the machine and within each of its cgroups.
// `root` is what /proc and /sys lie under.
uint64_t available_memory(const Path& root = "/");

// The process's resident size, in bytes.
struct ResidentMemory {
    uint64_t anonymous = 0;
    uint64_t of_files = 0;  // Mapped pages, which the kernel can drop or write out.

    uint64_t total() const { return anonymous + of_files; }
};

ResidentMemory resident_memory();

}  // namespace waitscope
