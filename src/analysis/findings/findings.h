#pragma once

#include "analysis/causes/propagation.h"
#include "analysis/findings/steps.h"
#include "analysis/replay/graph.h"
#include "analysis/result.h"

namespace waitscope::analysis {

// What the passes before the findings have made.
struct Causes {
    const Scan& scan;
    const DependencyGraph& graph;
    const DelayTables& delays;
    const LongTermCosts& long_term;
    const Ledgers& ledgers;
};

// Adds the steps, the findings and what an ideal network would gain to the first partition's
// result, which must have its profile and its run's facts. All partitions must call it together.
void add_findings(const Partition& partition, const RegionCatalog& regions, const Causes& causes,
                  Result& result, Column<StepSpan>& step_spans);

}  // namespace waitscope::analysis
