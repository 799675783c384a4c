#include "analysis/causes/propagation.h"

#include <algorithm>
#include <atomic>

namespace waitscope::analysis {
Propagation::Propagation(const Partition& partition, const Debts& debts,
                         const std::vector<std::vector<IdleRange>>& idle)
    : partition_(partition),
      debts_(debts),
      sweeps_(partition.locations().size()),
      outgoing_(partition.exchange().size()) {
    find_kinds(idle);
    parallel_for(sweeps_.size(),
                 [&](size_t index) { prepare(partition.locations()[index], idle[index]); });
    run();
    parallel_for(sweeps_.size(), [&](size_t index) {
        std::exchange(sweeps_[index], {}).costs.swap(sweeps_[index].costs);
    });
}

void Propagation::find_kinds(const std::vector<std::vector<IdleRange>>& idle) {
    std::atomic<uint32_t> mask = 0;
    parallel_for(sweeps_.size(), [&](size_t index) {
        uint32_t own = 0;
        for (const Wait& wait : partition_.timelines()[index].waits) {
            own |= 1U << raw(delay_kind_of(wait.metric));
        }
        mask |= own;
    });
    std::vector<uint64_t> occurs;
    while (occurs.size() < delay_metrics.size()) {
        occurs.push_back(mask >> occurs.size() & 1U);
    }
    occurs[raw(DelayKind::OmpIdle)] =
        std::any_of(idle.begin(), idle.end(), [](const auto& ranges) { return !ranges.empty(); });
    occurs = partition_.exchange().sum_each(occurs);
    for (size_t kind = 0; kind < occurs.size(); ++kind) {
        if (occurs[kind] > 0) {
            kinds_.push_back(id_at<DelayKind>(kind));
        }
    }
}

void Propagation::prepare(LocationId location, const std::vector<IdleRange>& idle) {
    Sweep& own = sweep(location);
    const std::vector<Debt>& debts = debts_.of(location);
    own.ahead.reserve(idle.size() + std::count_if(debts.begin(), debts.end(), [](const Debt& debt) {
                          return debt.waiting > 0;
                      }));
    for (uint32_t index = 0; index < debts.size(); ++index) {
        const Interval& interval = debts[index].interval;
        if (interval.first_wait < interval.end_wait) {
            own.ahead.push_back({interval.first_wait, interval.end_wait, index,
                                 delay_kind_of(debts[index].metric), rate(debts[index]),
                                 debts[index].extra_and_waiting});
        }
    }
    for (const IdleRange& range : idle) {
        own.ahead.push_back(
            {range.first_wait, range.end_wait, idle_flow, DelayKind::OmpIdle, range.threads, 0});
    }
    if (!idle.empty()) {
        std::stable_sort(own.ahead.begin(), own.ahead.end(),
                         [](const Flow& a, const Flow& b) { return a.end_wait < b.end_wait; });
    }
    own.rates.resize(kinds_.size());
    own.costs.resize(debts.size() * kinds_.size(), -1);
    own.steps.reserve(partition_[location].waits.size());
    for (const Wait& wait : partition_[location].waits) {
        const double duration =
            wait.metric == "mpi_finalize_wait"_metric ? 0 : static_cast<double>(wait.duration);
        own.steps.push_back(
            {duration, wait.cause.location, debts_.debt_of(location, own.steps.size())});
    }
}

void Propagation::run() {
    for (const LocationId location : partition_.locations()) {
        ready_.push_back(location);
    }
    do {
        while (!ready_.empty()) {
            const LocationId location = ready_.back();
            ready_.pop_back();
            advance(location);
        }
    } while (swap_costs() || break_cycle());
}

void Propagation::advance(LocationId location) {
    Sweep& own = sweep(location);
    while (!own.steps.empty()) {
        for (; !own.ahead.empty() && own.ahead.back().end_wait >= own.steps.size();
             own.ahead.pop_back()) {
            const Flow& flow = own.ahead.back();
            if (flow.debt != idle_flow && !is_known(own, flow.debt)) {
                own.blocked_on = flow.debt;
                return;
            }
            apply(location, flow, +1);
            own.active.push(flow);
        }
        pass_on(location);
        for (; !own.active.empty() && own.active.top().first_wait >= own.steps.size();
             own.active.pop()) {
            apply(location, own.active.top(), -1);
        }
    }
}

// A rate returns to exactly 0 with its last contributor, so that rounding leaves no false cost.
void Propagation::apply(LocationId location, const Flow& flow, int sign) {
    Sweep& own = sweep(location);
    for (size_t slot = 0; slot < kinds_.size(); ++slot) {
        const double inherited =
            flow.debt == idle_flow ? 0 : costs(location, flow.debt)[slot] / flow.extra_and_waiting;
        const double contribution = inherited + (kinds_[slot] == flow.kind ? flow.rate : 0);
        if (contribution > 0) {
            Rate& rate = own.rates[slot];
            rate.contributors += sign;
            rate.value = rate.contributors == 0 ? 0 : rate.value + sign * contribution;
        }
    }
}

void Propagation::pass_on(LocationId location) {
    Sweep& own = sweep(location);
    const Step step = own.steps.back();
    own.steps.pop_back();
    CostsByKind costs{};
    for (size_t slot = 0; slot < kinds_.size(); ++slot) {
        costs[slot] = std::max(0.0, static_cast<double>(own.rates[slot].value)) * step.duration;
    }
    if (partition_.locations().contains(step.causer)) {
        learn(step.causer, step.debt, costs);
        return;
    }
    const auto wait = static_cast<uint32_t>(own.steps.size());
    outgoing_[partition_.owner_of(step.causer)].push_back(
        {partition_[location].waits[wait].cause, location, wait, costs});
}

void Propagation::learn(LocationId causer, uint32_t debt, std::span<const double> costs) {
    Sweep& own = sweep(causer);
    if (is_known(own, debt)) {
        return;
    }
    std::copy_n(costs.begin(), kinds_.size(),
                own.costs.begin() + static_cast<ptrdiff_t>(debt * kinds_.size()));
    if (own.blocked_on == debt) {
        ready_.push_back(causer);
    }
}

// Returns whether any partition had some. A chain takes an exchange each time it crosses over, so
// that answer travels along, and takes none of its own.
bool Propagation::swap_costs() {
    const bool has_some = std::any_of(outgoing_.begin(), outgoing_.end(),
                                      [](const auto& list) { return !list.empty(); });
    std::vector<exchange::Batch> batches(outgoing_.size());
    for (size_t owner = 0; owner < batches.size(); ++owner) {
        batches[owner].put(has_some);
        batches[owner].put_list(std::exchange(outgoing_[owner], {}));
    }
    bool any_had_some = false;
    for (exchange::Batch& batch : partition_.exchange().all_to_all(std::move(batches))) {
        any_had_some |= batch.take<bool>();
        for (const ForeignCosts& foreign : batch.take_list<std::vector<ForeignCosts>>()) {
            const LocationId causer = foreign.cause.location;
            learn(causer, debts_.find(causer, foreign.cause.point, foreign.waiter, foreign.wait),
                  foreign.costs);
        }
    }
    return any_had_some;
}

// Where clocks disagree, waits can seem to have caused each other. The latest cause that is stuck
// lies in such a cycle or next to one, and goes on without the costs that it was waiting for.
bool Propagation::break_cycle() {
    struct Stuck {
        Ticks time;
        LocationId location;
    };
    std::vector<Stuck> latest;
    for (const LocationId location : partition_.locations()) {
        if (!sweep(location).steps.empty()) {
            const Debt& debt = debts_.of(location)[sweep(location).ahead.back().debt];
            const Ticks time = partition_.call_at({location, debt.cause}).enter;
            if (latest.empty() || time > latest.front().time) {
                latest = {{time, location}};
            }
        }
    }
    latest = partition_.exchange().join(latest);
    const auto chosen =
        std::max_element(latest.begin(), latest.end(),
                         [](const Stuck& a, const Stuck& b) { return a.time < b.time; });
    if (chosen != latest.end() && partition_.locations().contains(chosen->location)) {
        learn(chosen->location, sweep(chosen->location).ahead.back().debt, CostsByKind{});
    }
    return chosen != latest.end();
}

}  // namespace waitscope::analysis
