#include "trace/placement.h"

#include <sstream>

#include "trace/properties.h"

namespace waitscope::trace {

Placement parse_placement(const std::string& text) {
    constexpr uint32_t most_cores = 1U << 16;
    std::istringstream words(text);
    std::string launcher;
    Placement placement;
    words >> launcher >> placement.host_cores;
    if (launcher == launcher_name::open_mpi) {
        placement.launcher = Launcher::OpenMpi;
    } else if (launcher == launcher_name::hydra) {
        placement.launcher = Launcher::Hydra;
    } else if (launcher == launcher_name::slurm) {
        placement.launcher = Launcher::Slurm;
    }
    for (uint32_t first = 0; words >> first; words.ignore()) {
        uint32_t last = first;
        if (words.peek() == '-') {
            words.ignore() >> last;
        }
        first = placement.cores.empty() ? first : std::max(first, placement.cores.back() + 1);
        for (uint32_t core = first; core <= last && core < most_cores; ++core) {
            placement.cores.push_back(core);
        }
    }
    return placement;
}

}  // namespace waitscope::trace
