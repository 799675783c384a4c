#pragma once

#include <array>
#include <queue>

#include "analysis/causes/propagation.h"

namespace waitscope::analysis {

// By their places in LongTermCosts::kinds.
using CostsByKind = std::array<double, delay_metrics.size()>;

// Goes backward through one location's waits, as far as the costs of its delays are known, and
// works out what each wait is to blame for.
class CostSweep {
public:
    // All that is needed of a wait. The sweeps take turns, so they keep their rows small.
    struct Step {
        double duration;  // 0 if nothing is passed on.
        LocationId causer;
        uint32_t delay;
    };

    explicit CostSweep(store::Store& store) : flows_(store), steps_(store), costs_(store) {}

    void prepare(const DelayTables& tables, LocationId location, const Column<IdleRange>& idle,
                 const std::vector<DelayKind>& kinds);

    bool is_done() const { return waits_left_ == 0; }
    // The delay whose costs it needs next, if it has stopped before it was done.
    uint32_t blocked_on() const { return blocked_on_; }

    // Calls pass_on(index, step, costs) for one wait after the other, while that returns true.
    template <class PassOn>
    void advance(PassOn&& pass_on) {
        CostsByKind costs{};
        for (bool goes_on = true; goes_on && waits_left_ > 0 && start_flows();) {
            const Step step = steps_[--waits_left_];
            for (size_t kind = 0; kind < rates_.size(); ++kind) {
                costs[kind] =
                    std::max(0.0, static_cast<double>(rates_[kind].value)) * step.duration;
            }
            goes_on = pass_on(waits_left_, step, costs);
            end_flows();
        }
    }

    // Takes the costs of one of its delays. Returns true if it was waiting for them.
    bool learn(uint32_t delay, const CostsByKind& costs) {
        if (is_known(delay)) {
            return false;
        }
        for (size_t kind = 0; kind < rates_.size(); ++kind) {
            costs_[delay * rates_.size() + kind] = costs[kind];
        }
        return blocked_on_ == delay;
    }

    Column<double> take_costs() { return std::move(costs_); }

private:
    static constexpr uint32_t no_delay = UINT32_MAX;

    // Cost that falls on a range of the location's waits.
    struct Flow {
        uint32_t first_wait;
        uint32_t end_wait;
        uint32_t delay;            // None for idle threads.
        uint32_t kind;             // The place of its own kind of cost.
        double rate;               // Of that kind, for each tick.
        double extra_and_waiting;  // The delay's, over which its costs are spread.

        bool operator<(const Flow& other) const {
            return std::tie(first_wait, end_wait, delay) <
                   std::tie(other.first_wait, other.end_wait, other.delay);
        }
    };

    struct Rate {
        long double value = 0;
        uint32_t contributors = 0;
    };

    bool is_known(uint32_t delay) const { return costs_[delay * rates_.size()] >= 0; }
    // Starts the flows that cover the next wait. Returns false if the costs of one are not known
    // yet.
    bool start_flows();
    void end_flows();
    void apply(const Flow& flow, int sign);

    Column<Flow> flows_;  // In order of their ends.
    Column<Step> steps_;
    Column<double> costs_;  // A delay's first is negative while they are unknown.
    size_t flows_left_ = 0;
    uint32_t waits_left_ = 0;
    uint32_t blocked_on_ = no_delay;
    std::priority_queue<Flow> active_;
    std::vector<Rate> rates_;  // By kind.
};

inline bool CostSweep::start_flows() {
    for (; flows_left_ > 0 && flows_[flows_left_ - 1].end_wait >= waits_left_; --flows_left_) {
        const Flow& flow = flows_[flows_left_ - 1];
        if (flow.delay != no_delay && !is_known(flow.delay)) {
            blocked_on_ = flow.delay;
            return false;
        }
        apply(flow, +1);
        active_.push(flow);
    }
    return true;
}

inline void CostSweep::end_flows() {
    for (; !active_.empty() && active_.top().first_wait >= waits_left_; active_.pop()) {
        apply(active_.top(), -1);
    }
}

// A rate returns to exactly 0 with its last contributor, so that rounding leaves no false cost.
inline void CostSweep::apply(const Flow& flow, int sign) {
    for (size_t kind = 0; kind < rates_.size(); ++kind) {
        const double inherited =
            flow.delay == no_delay
                ? 0
                : costs_[flow.delay * rates_.size() + kind] / flow.extra_and_waiting;
        const double contribution = inherited + (kind == flow.kind ? flow.rate : 0);
        if (contribution > 0) {
            Rate& rate = rates_[kind];
            rate.contributors += sign;
            rate.value = rate.contributors == 0 ? 0 : rate.value + sign * contribution;
        }
    }
}

}  // namespace waitscope::analysis
