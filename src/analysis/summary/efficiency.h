#pragma once

#include "analysis/causes/critical_path.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// The POP efficiencies, between each process's MPI_Init and its MPI_Finalize.
Efficiency measure_efficiency(const Partition& partition,
                              const std::vector<CriticalTimes>& critical);

}  // namespace waitscope::analysis
