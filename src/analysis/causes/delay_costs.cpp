#include "analysis/causes/delay_costs.h"

#include <tbb/enumerable_thread_specific.h>

#include <map>
#include <optional>
#include <queue>

namespace waitscope::analysis {
namespace {

struct Classes {
    MetricId direct;
    MetricId indirect;
    MetricId terminal;
    MetricId propagating;
};

std::optional<Classes> classes_of(MetricId wait) {
    if (wait == "mpi_latesender"_metric) {
        return {{"mpi_wait_direct_latesender"_metric, "mpi_wait_indirect_latesender"_metric,
                 "mpi_wait_terminal_ls"_metric, "mpi_wait_propagating_ls"_metric}};
    }
    if (wait == "mpi_latereceiver"_metric) {
        return {{"mpi_wait_direct_latereceiver"_metric, "mpi_wait_indirect_latereceiver"_metric,
                 "mpi_wait_terminal_lr"_metric, "mpi_wait_propagating_lr"_metric}};
    }
    return std::nullopt;
}

// A thread's sums for the delay metrics of one location. Each is made when it is first needed.
class Costs {
public:
    explicit Costs(size_t paths) : paths_(paths), sums_(profile::built_in_metric_count) {}

    PathSums<double>& operator[](MetricId metric) {
        if (!sums_[metric]) {
            sums_[metric].emplace(paths_);
            used_.push_back(metric);
        }
        return *sums_[metric];
    }

    void move_to(Ledger& ledger) {
        for (const MetricId metric : used_) {
            sums_[metric]->drain(
                [&](CallPathId path, double cost) { ledger.charge_once(metric, path, cost); });
        }
    }

private:
    size_t paths_;
    IdVector<MetricId, std::optional<PathSums<double>>> sums_;
    std::vector<MetricId> used_;
};

void charge_causer(Timeline& timeline, const Debts& debts, const Propagation& propagation,
                   Debts::Scratch& scratch, Costs& costs) {
    const std::vector<Debt>& own = debts.of(timeline.location);
    std::vector<std::pair<PathSums<double>*, double>> rates;
    for (size_t index = 0; index < own.size(); ++index) {
        const Debt& debt = own[index];
        rates.clear();
        if (propagation.rate(debt) > 0) {
            rates.emplace_back(&costs[delay_metrics[raw(delay_kind_of(debt.metric))].short_term],
                               propagation.rate(debt));
        }
        const std::span<const double> blamed = propagation.costs(timeline.location, index);
        for (size_t slot = 0; slot < blamed.size() && debt.extra_and_waiting > 0; ++slot) {
            if (blamed[slot] > 1e-100) {
                rates.emplace_back(&costs[delay_metrics[raw(propagation.kinds()[slot])].long_term],
                                   blamed[slot] / debt.extra_and_waiting);
            }
        }
        debts.for_each_extra(timeline.location, debt, scratch, [&](CallPathId path, Ticks extra) {
            for (const auto& [sums, rate] : rates) {
                sums->add(path, rate * static_cast<double>(extra));
            }
        });
    }
}

void split_by_propagation(const Wait& wait, double share, Costs& costs) {
    const std::optional<Classes> classes = classes_of(wait.metric);
    const auto duration = static_cast<double>(wait.duration);
    if (classes && share > 0) {
        costs[classes->propagating].add(wait.path, share * duration);
    }
    if (classes && share < 1) {
        costs[classes->terminal].add(wait.path, (1 - share) * duration);
    }
}

// A wait propagates by the largest share that any one later wait puts on it.
void charge_propagating(const Timeline& timeline, const std::vector<Debt>& debts, Costs& costs) {
    // Each rate has the first wait that it covers.
    std::priority_queue<std::pair<double, uint32_t>> rates;
    auto debt = debts.rbegin();
    for (auto index = static_cast<uint32_t>(timeline.waits.size()); index-- > 0;) {
        for (; debt != debts.rend() && debt->interval.end_wait > index; ++debt) {
            if (classes_of(debt->metric) && debt->interval.first_wait <= index) {
                rates.emplace(debt->rate(), debt->interval.first_wait);
            }
        }
        while (!rates.empty() && rates.top().second > index) {
            rates.pop();
        }
        split_by_propagation(timeline.waits[index], rates.empty() ? 0 : rates.top().first, costs);
    }
}

struct Indirect {
    uint32_t wait;
    double ticks;
};

void charge_indirect(const Timeline& timeline, const std::vector<Indirect>& parts, Costs& costs) {
    std::vector<double> indirect(timeline.waits.size());
    for (const Indirect& part : parts) {
        indirect[part.wait] = part.ticks;
    }
    for (size_t index = 0; index < indirect.size(); ++index) {
        const Wait& wait = timeline.waits[index];
        if (const std::optional<Classes> classes = classes_of(wait.metric)) {
            const double direct = static_cast<double>(wait.duration) - indirect[index];
            for (const auto& [metric, part] : {std::pair(classes->indirect, indirect[index]),
                                               std::pair(classes->direct, direct)}) {
                if (part > 1e-6) {
                    costs[metric].add(wait.path, part);
                }
            }
        }
    }
}

}  // namespace

void charge_delay_costs(Partition& partition, const Debts& debts, const Propagation& propagation,
                        size_t call_paths) {
    Mail<Indirect> indirect(partition);
    partition.for_each_timeline([&](const Timeline& timeline) {
        Mail<Indirect>::Outbox outbox(indirect);
        for (const Debt& debt : debts.of(timeline.location)) {
            if (debt.waiting > 0 && classes_of(debt.metric)) {
                outbox.post(debt.waiter, {debt.wait, debt.rate() * debt.waiting});
            }
        }
    });
    indirect.deliver();
    tbb::enumerable_thread_specific<Costs> all_costs(call_paths);
    debts.for_each_location([&](Timeline& timeline, Debts::Scratch& scratch) {
        Costs& costs = all_costs.local();
        charge_causer(timeline, debts, propagation, scratch, costs);
        charge_propagating(timeline, debts.of(timeline.location), costs);
        charge_indirect(timeline, indirect.take(timeline.location), costs);
        costs.move_to(timeline.ledger);
    });
}

}  // namespace waitscope::analysis
