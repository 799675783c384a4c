#pragma once

#include "archive/journal.h"

namespace waitscope::archive {

// Keeps the processes that belong in the archive: those that did something in parallel, workers and
// their parents, and the ranks of torch.distributed without their launchers. It gives those ranks
// their `rank`, and workers their `works_for`. Journals must be in the order of their starts.
std::vector<Journal> choose_processes(std::vector<Journal> journals);

}  // namespace waitscope::archive
