#pragma once

#include <span>

#include "analysis/replay/graph.h"
#include "analysis/replay/scenario.h"

namespace waitscope::analysis {

// How much longer a run takes in a replay than in the recording. Both are negative for a gain.
struct Prediction {
    double whole_run = 0;       // In seconds.
    double until_finalize = 0;  // The same from the end of MPI_Init to the start of MPI_Finalize.
};

// Predicts the run time under each scenario. All partitions must call it with the same ones, and
// get the same result.
std::vector<Prediction> replay(const Partition& partition, const Scan& scan,
                               const DependencyGraph& graph, std::span<const Scenario> scenarios);

}  // namespace waitscope::analysis
