#pragma once

#include <vector>

#include "analysis/causes/delay_kind.h"
#include "analysis/causes/extra_work.h"
#include "analysis/causes/idle_threads.h"

namespace waitscope::analysis {

// For each delay, the later waiting that its wait is to blame for.
struct LongTermCosts {
    std::vector<DelayKind> kinds;  // Those that occur in the trace.
    Table<double> costs;           // For each delay, a row for each of those kinds.

    double of(LocationId causer, size_t delay, size_t kind) const {
        return costs[causer][delay * kinds.size() + kind];
    }
};

// The share of its own wait for each tick of a delay's interval. To Scalasca, waiting in
// MPI_Finalize costs nothing.
inline double short_term_rate(const Partition& partition, const Delay& delay,
                              const DelayContent& content) {
    return delay.metric == "mpi_finalize_wait"_metric && !partition.finds_all() ? 0 : content.rate;
}

// Passes costs backward along chains of waits: a wait is to blame for a share of the waits that it
// caused in turn, and of all that those are to blame for.
LongTermCosts propagate_costs(const DelayTables& tables, const Table<IdleRange>& idle);

}  // namespace waitscope::analysis
