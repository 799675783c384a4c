#include "analysis/causes/propagation.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

using Costs = std::array<double, delay_metrics.size()>;

struct ForeignCosts {
    Place cause;
    LocationId waiter;
    uint32_t wait;
    Costs costs;
};

}  // namespace

Propagation::Propagation(const Partition& partition, const Debts& debts, const std::vector<std::vector<IdleRange>>& idle)
    : partition_(partition), debts_(debts), sweeps_(partition.locations().size()), outgoing_(partition.exchange().size()) {
    find_kinds(idle);
    parallel_for(sweeps_.size(), [&](size_t index) { prepare(partition.locations()[index], idle[index]); });
    run();
}

void Propagation::find_kinds(const std::vector<std::vector<IdleRange>>& idle) {
    std::vector<uint64_t> occurs(delay_metrics.size());
    for (const Timeline& timeline : partition_.timelines()) {
        timeline.ledger.for_each([&](MetricId metric, CallPathId /*path*/, double /*amount*/) {
            if (raw(metric) < profile::built_in_metric_count && profile::spec_of(metric).is_wait()) {
                occurs[raw(delay_kind_of(metric))] = 1;
            }
        });
    }
    occurs[raw(DelayKind::OmpIdle)] = std::any_of(idle.begin(), idle.end(), [](const auto& ranges) { return !ranges.empty(); });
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
    own.ahead.reserve(idle.size() + std::count_if(debts.begin(), debts.end(), [](const Debt& debt) { return debt.waiting > 0; }));
    for (uint32_t index = 0; index < debts.size(); ++index) {
        const Interval& interval = debts[index].interval;
        if (interval.first_wait < interval.end_wait) {
            own.ahead.push_back({interval.first_wait, interval.end_wait, index, delay_kind_of(debts[index].metric), rate(debts[index]), debts[index].extra_and_waiting});
        }
    }
    for (const IdleRange& range : idle) {
        own.ahead.push_back({range.first_wait, range.end_wait, idle_flow, DelayKind::OmpIdle, range.threads, 0});
    }
    if (!idle.empty()) {
        std::stable_sort(own.ahead.begin(), own.ahead.end(),
                         [](const Flow& a, const Flow& b) { return a.end_wait < b.end_wait; });
    }
    own.rates.resize(kinds_.size());
    own.waits_left = static_cast<uint32_t>(partition_[location].waits.size());
    own.costs.resize(debts.size() * kinds_.size());
    own.is_known.resize(debts.size());
}

void Propagation::run() {
    for (const LocationId location : partition_.locations()) {
        ready_.push_back(location);
    }
    do {
        // In waves, so that a location has several of its waits ready when its turn comes.
        while (!ready_.empty()) {
            std::vector<LocationId> wave = std::exchange(ready_, {});
            std::sort(wave.begin(), wave.end());
            for (const LocationId location : wave) {
                advance(location);
            }
        }
    } while (swap_costs() || break_cycle());
}

void Propagation::advance(LocationId location) {
    Sweep& own = sweep(location);
    while (own.waits_left > 0) {
        for (; !own.ahead.empty() && own.ahead.back().end_wait >= own.waits_left; own.ahead.pop_back()) {
            const Flow& flow = own.ahead.back();
            if (flow.debt != idle_flow && !own.is_known[flow.debt]) {
                return;
            }
            apply(location, flow, +1);
            own.active.push(flow);
        }
        pass_on(location, --own.waits_left);
        for (; !own.active.empty() && own.active.top().first_wait >= own.waits_left; own.active.pop()) {
            apply(location, own.active.top(), -1);
        }
    }
}

// A rate returns to exactly 0 with its last contributor, so that rounding leaves no false cost.
void Propagation::apply(LocationId location, const Flow& flow, int sign) {
    Sweep& own = sweep(location);
    for (size_t slot = 0; slot < kinds_.size(); ++slot) {
        const double inherited = flow.debt == idle_flow ? 0 : costs(location, flow.debt)[slot] / flow.extra_and_waiting;
        const double contribution = inherited + (kinds_[slot] == flow.kind ? flow.rate : 0);
        if (contribution > 0) {
            Rate& rate = own.rates[slot];
            rate.contributors += sign;
            rate.value = rate.contributors == 0 ? 0 : rate.value + sign * contribution;
        }
    }
}

void Propagation::pass_on(LocationId location, uint32_t index) {
    const Wait& wait = partition_[location].waits[index];
    Costs costs{};
    for (size_t slot = 0; slot < kinds_.size() && wait.metric != "mpi_finalize_wait"_metric; ++slot) {
        costs[slot] = std::max(0.0, static_cast<double>(sweep(location).rates[slot].value)) * static_cast<double>(wait.duration);
    }
    if (partition_.locations().contains(wait.cause.location)) {
        learn(wait.cause.location, debts_.debt_of(location, index), costs);
    } else {
        outgoing_[partition_.owner_of(wait.cause.location)].put(ForeignCosts{wait.cause, location, index, costs});
        ++sent_;
    }
}

void Propagation::learn(LocationId causer, uint32_t debt, std::span<const double> costs) {
    Sweep& own = sweep(causer);
    if (own.is_known[debt]) {
        return;
    }
    own.is_known[debt] = true;
    std::copy_n(costs.begin(), kinds_.size(), own.costs.begin() + static_cast<ptrdiff_t>(debt * kinds_.size()));
    if (!own.ahead.empty() && own.ahead.back().debt == debt) {
        ready_.push_back(causer);
    }
}

bool Propagation::swap_costs() {
    exchange::Exchange& exchange = partition_.exchange();
    for (exchange::Batch& batch : exchange.all_to_all(std::exchange(outgoing_, std::vector<exchange::Batch>(exchange.size())))) {
        while (!batch.exhausted()) {
            const auto foreign = batch.take<ForeignCosts>();
            const LocationId causer = foreign.cause.location;
            learn(causer, debts_.find(causer, foreign.cause.point, foreign.waiter, foreign.wait), foreign.costs);
        }
    }
    return exchange.sum(std::exchange(sent_, 0)) > 0;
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
        if (sweep(location).waits_left > 0) {
            const Debt& debt = debts_.of(location)[sweep(location).ahead.back().debt];
            const Ticks time = partition_.call_at({location, debt.cause}).enter;
            if (latest.empty() || time > latest.front().time) {
                latest = {{time, location}};
            }
        }
    }
    latest = partition_.exchange().join(latest);
    const auto chosen = std::max_element(latest.begin(), latest.end(),
                                         [](const Stuck& a, const Stuck& b) { return a.time < b.time; });
    if (chosen != latest.end() && partition_.locations().contains(chosen->location)) {
        learn(chosen->location, sweep(chosen->location).ahead.back().debt, Costs{});
    }
    return chosen != latest.end();
}

}  // namespace waitscope::analysis
