#include "analysis/causes/delay_costs.h"

#include <tbb/enumerable_thread_specific.h>

#include <optional>
#include <queue>

#include "analysis/scatter.h"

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

void charge_causer(const DelayTables& tables, const LongTermCosts& long_term, LocationId causer,
                   ExtraWork& extra_work, Costs& costs) {
    const Column<Delay>& delays = tables.delays.rows[causer];
    std::vector<std::pair<PathSums<double>*, double>> rates;
    for (size_t index = 0; index < delays.size(); ++index) {
        const DelayContent& content = tables.delays.contents[causer][index];
        rates.clear();
        if (const double rate = short_term_rate(tables.partition, delays[index], content);
            rate > 0) {
            rates.emplace_back(
                &costs[delay_metrics[raw(delay_kind_of(delays[index].metric))].short_term], rate);
        }
        for (size_t kind = 0; kind < long_term.kinds.size() && content.extra_and_waiting > 0;
             ++kind) {
            if (const double cost = long_term.of(causer, index, kind); cost > 1e-100) {
                rates.emplace_back(&costs[delay_metrics[raw(long_term.kinds[kind])].long_term],
                                   cost / content.extra_and_waiting);
            }
        }
        extra_work.for_each(causer, index, [&](CallPathId path, Ticks extra) {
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
void charge_propagating(const DelayTables& tables, LocationId location, Costs& costs) {
    const Column<SyncInterval>& intervals = tables.delays.intervals[location];
    // Each rate has the first wait that it covers.
    std::priority_queue<std::pair<double, uint32_t>> rates;
    size_t delays_left = intervals.size();
    for (auto index = static_cast<uint32_t>(tables.waits[location].size()); index-- > 0;) {
        while (delays_left > 0 && intervals[delays_left - 1].end_wait > index) {
            const size_t delay = --delays_left;
            if (intervals[delay].first_wait <= index &&
                classes_of(tables.delays.rows[location][delay].metric)) {
                rates.emplace(tables.delays.contents[location][delay].rate,
                              intervals[delay].first_wait);
            }
        }
        while (!rates.empty() && rates.top().second > index) {
            rates.pop();
        }
        split_by_propagation(tables.waits[location][index], rates.empty() ? 0 : rates.top().first,
                             costs);
    }
}

// For each wait, the part of it that comes from its causer's own waiting.
Table<double> indirect_parts(const DelayTables& tables) {
    Scatter<double> parts(tables.partition, tables.waits);
    tables.partition.for_each_location([&](LocationId causer) {
        Scatter<double>::Outbox outbox(parts);
        RowRef<Delay> delay = tables.delays.rows[causer].begin();
        for (const DelayContent& content : tables.delays.contents[causer]) {
            if (content.waiting > 0 && classes_of(delay->metric)) {
                outbox.set(delay->wait.location, delay->wait.index, content.rate * content.waiting);
            }
            ++delay;
        }
        outbox.flush();
    });
    return parts.deliver();
}

void charge_indirect(const Column<Wait>& waits, const Column<double>& indirect, Costs& costs) {
    for (size_t index = 0; index < waits.size(); ++index) {
        const Wait& wait = waits[index];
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

void charge_delay_costs(const DelayTables& tables, const LongTermCosts& long_term,
                        Ledgers& ledgers) {
    const Table<double> indirect = indirect_parts(tables);
    tbb::enumerable_thread_specific<Costs> all_costs(tables.calls.tree.size());
    for_each_causer(tables, [&](LocationId location, ExtraWork& extra_work) {
        Costs& costs = all_costs.local();
        charge_causer(tables, long_term, location, extra_work, costs);
        charge_propagating(tables, location, costs);
        charge_indirect(tables.waits[location], indirect[location], costs);
        costs.move_to(ledgers[location]);
    });
}

}  // namespace waitscope::analysis
