#pragma once

#include "analysis/replay/phases.h"
#include "analysis/replay/portions.h"

namespace waitscope::analysis {

// How unevenly work was shared, in seconds and summed over those that took part.
struct Unevenness {
    uint32_t sharers = 0;
    double work = 0;
    double moved = 0;  // What lay above the mean of its phase.
};

// Evens out some call paths' work in each phase. All partitions must make the same calls.
class Balancer {
public:
    // `weights` are as for `find_portions`. If `is_rank_chosen` is empty, all ranks are.
    Balancer(const Partition& partition, const Calls& calls, IdVector<CallPathId, double> weights,
             std::vector<bool> is_rank_chosen = {});

    // Among the threads of each process. It must come before `among_ranks`.
    Unevenness among_threads();
    // `phases` must be those of `ranks`. A rank's threads all change by the same factor.
    Unevenness among_ranks(const Peers& ranks, const Phases& phases);

    Table<Portion> take_portions() { return std::move(portions_); }

private:
    // One that takes part: a thread, or a rank with all its threads.
    struct Sharer {
        std::vector<LocationId> threads;
        const Column<PhaseEnd>* ends;  // Of the first of them.
    };

    bool is_chosen(ProcessId process) const {
        return is_rank_chosen_.empty() || is_rank_chosen_[raw(process)];
    }
    bool keeps_step(LocationId location, const Phases& phases, CallFilter counts) const;
    Unevenness among_threads_of(ProcessId process);
    Column<Portion> take_serial_portions(LocationId thread);
    Unevenness share(const std::vector<Sharer>& sharers, size_t phases,
                     exchange::Exchange& exchange);

    const Partition& partition_;
    const Calls& calls_;
    const IdVector<CallPathId, double> weights_;
    const std::vector<bool> is_rank_chosen_;
    Table<Portion> portions_;
};

}  // namespace waitscope::analysis
