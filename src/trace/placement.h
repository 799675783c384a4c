#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace waitscope::trace {

// What started a rank. Each has its own options for choosing cores.
enum class Launcher : uint8_t { Unknown, OpenMpi, Hydra, Slurm };

// Where a thread was allowed to run.
struct Placement {
    std::vector<uint32_t> cores;  // Ascending.
    uint32_t host_cores = 0;
    Launcher launcher = Launcher::Unknown;
};

// As the value of the property `placement`: "openmpi 64 0-3,8".
Placement parse_placement(const std::string& text);

}  // namespace waitscope::trace
