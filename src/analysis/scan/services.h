#pragma once

#include "analysis/scan/scan.h"

namespace waitscope::analysis {

// Sets `is_service` for the threads and workers that idle by design, like those that carry a pool's
// tasks and results.
void find_services(const Partition& partition, Scan& scan);

}  // namespace waitscope::analysis
