#pragma once

#include <queue>
#include <span>
#include <vector>

#include "analysis/causes/debts.h"

namespace waitscope::analysis {

// The waits of a serial stretch, each tick of which idles `threads` other threads.
struct IdleRange {
    uint32_t first_wait;
    uint32_t end_wait;
    double threads;
};

// Passes costs backward along chains of waits: a wait is to blame for a share of the waits that it
// caused in turn, and of all that those are to blame for.
class Propagation {
public:
    // `idle` has a list for each of the partition's locations.
    Propagation(const Partition& partition, const Debts& debts,
                const std::vector<std::vector<IdleRange>>& idle);

    // The kinds of cost that occur in the trace.
    const std::vector<DelayKind>& kinds() const { return kinds_; }
    // For each of those, the later waiting that a debt's wait is to blame for.
    std::span<const double> costs(LocationId causer, size_t debt) const {
        return std::span(sweep(causer).costs).subspan(debt * kinds_.size(), kinds_.size());
    }
    // The share of its own wait for each tick of a debt's interval.
    double rate(const Debt& debt) const {
        const bool is_free = debt.metric == "mpi_finalize_wait"_metric && !partition_.finds_all();
        return is_free ? 0 : debt.rate();
    }

private:
    using CostsByKind = std::array<double, delay_metrics.size()>;

    // For a debt in another partition.
    struct ForeignCosts {
        Place cause;
        LocationId waiter;
        uint32_t wait;
        CostsByKind costs;
    };

    // Cost that falls on a range of a location's waits.
    struct Flow {
        uint32_t first_wait;
        uint32_t end_wait;
        uint32_t debt;  // Or `idle_flow`.
        DelayKind kind;
        double rate;               // Of its own kind of cost, for each tick.
        double extra_and_waiting;  // The debt's, over which its costs are spread.

        bool operator<(const Flow& other) const {
            return std::tie(first_wait, end_wait, debt) <
                   std::tie(other.first_wait, other.end_wait, other.debt);
        }
    };
    static constexpr uint32_t idle_flow = UINT32_MAX;

    struct Rate {
        long double value = 0;
        uint32_t contributors = 0;
    };

    // All that the sweep needs of a wait. It jumps between locations, so it keeps its data small.
    struct Step {
        double duration;  // 0 if nothing is passed on.
        LocationId causer;
        uint32_t debt;
    };

    // Goes backward through one location's waits, as far as the costs of its debts are known.
    struct Sweep {
        std::vector<Flow> ahead;  // The next is last.
        std::priority_queue<Flow> active;
        std::vector<Rate> rates;
        std::vector<Step> steps;    // Those that are left.
        std::vector<double> costs;  // A debt's first is negative while they are unknown.
        uint32_t blocked_on = idle_flow;
    };

    Sweep& sweep(LocationId location) { return sweeps_[partition_.locations().offset(location)]; }
    const Sweep& sweep(LocationId location) const {
        return sweeps_[partition_.locations().offset(location)];
    }

    void find_kinds(const std::vector<std::vector<IdleRange>>& idle);
    void prepare(LocationId location, const std::vector<IdleRange>& idle);
    void run();
    void advance(LocationId location);
    void apply(LocationId location, const Flow& flow, int sign);
    void pass_on(LocationId location);
    bool is_known(const Sweep& sweep, uint32_t debt) const {
        return sweep.costs[debt * kinds_.size()] >= 0;
    }
    void learn(LocationId causer, uint32_t debt, std::span<const double> costs);
    bool swap_costs();
    bool break_cycle();

    const Partition& partition_;
    const Debts& debts_;
    std::vector<DelayKind> kinds_;
    std::vector<Sweep> sweeps_;
    std::vector<LocationId> ready_;
    std::vector<std::vector<ForeignCosts>> outgoing_;
};

}  // namespace waitscope::analysis
