#include "analysis/causes/propagation.h"

#include <algorithm>
#include <atomic>

#include "analysis/causes/cost_sweep.h"
#include "exchange/outgoing.h"

namespace waitscope::analysis {
namespace {

std::vector<DelayKind> kinds_in_trace(const DelayTables& tables, const Table<IdleRange>& idle) {
    std::atomic<uint32_t> mask = 0;
    tables.partition.for_each_location([&](LocationId location) {
        uint32_t own = idle[location].empty() ? 0 : 1U << raw(DelayKind::OmpIdle);
        for (const Delay& delay : tables.delays.rows[location]) {
            own |= 1U << raw(delay_kind_of(delay.metric));
        }
        mask |= own;
    });
    for (const uint32_t other : tables.partition.exchange().join(std::vector{mask.load()})) {
        mask |= other;
    }
    std::vector<DelayKind> kinds;
    for (size_t kind = 0; kind < delay_metrics.size(); ++kind) {
        if ((mask >> kind & 1U) != 0) {
            kinds.push_back(id_at<DelayKind>(kind));
        }
    }
    return kinds;
}

// Lets the sweeps of all locations take turns, until all are done.
class Propagation {
public:
    Propagation(const DelayTables& tables, ByLocation<CostSweep>& sweeps)
        : tables_(tables),
          partition_(tables.partition),
          sweeps_(sweeps),
          ready_(partition_.locations().begin(), partition_.locations().end()),
          outgoing_(partition_.exchange()) {}

    void run() {
        do {
            while (!ready_.empty() && !outgoing_.is_full()) {
                const LocationId location = ready_.back();
                ready_.pop_back();
                advance(location);
            }
        } while (swap_costs() || break_cycle());
    }

private:
    // For a delay in another partition.
    struct ForeignCosts {
        SyncPoint cause;
        WaitName wait;
        CostsByKind costs;
    };

    void advance(LocationId location) {
        sweeps_[location].advance(
            [&](uint32_t wait, const CostSweep::Step& step, const CostsByKind& costs) {
                if (partition_.locations().contains(step.causer)) {
                    learn(step.causer, step.delay, costs);
                    return true;
                }
                outgoing_.add(partition_.owner_of(step.causer),
                              {tables_.waits[location][wait].cause, {location, wait}, costs});
                if (outgoing_.is_full()) {
                    ready_.push_back(location);
                }
                return !outgoing_.is_full();
            });
    }

    void learn(LocationId causer, uint32_t delay, const CostsByKind& costs) {
        if (sweeps_[causer].learn(delay, costs)) {
            ready_.push_back(causer);
        }
    }

    // Exchanges pending costs. Returns true if any partition sent some.
    bool swap_costs() {
        return outgoing_.swap([&](const ForeignCosts& foreign) {
            learn(foreign.cause.location, tables_.delays.find(foreign.cause, foreign.wait),
                  foreign.costs);
        });
    }

    // Where clocks disagree, waits can seem to have caused each other. The latest cause that is
    // stuck lies in or next to such a cycle, and goes on without the costs that it lacks.
    bool break_cycle() {
        struct Stuck {
            Ticks time;
            LocationId location;
        };
        std::vector<Stuck> latest;
        for (const LocationId location : partition_.locations()) {
            if (!sweeps_[location].is_done()) {
                const Delay& delay = tables_.delays.rows[location][sweeps_[location].blocked_on()];
                const Ticks time = tables_.calls[location].at(delay.cause).enter;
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
            learn(chosen->location, sweeps_[chosen->location].blocked_on(), CostsByKind{});
        }
        return chosen != latest.end();
    }

    const DelayTables& tables_;
    const Partition& partition_;
    ByLocation<CostSweep>& sweeps_;
    std::vector<LocationId> ready_;
    exchange::Outgoing<ForeignCosts> outgoing_;
};

}  // namespace

LongTermCosts propagate_costs(const DelayTables& tables, const Table<IdleRange>& idle) {
    const Partition& partition = tables.partition;
    LongTermCosts result{kinds_in_trace(tables, idle), Table<double>(partition)};
    ByLocation<CostSweep> sweeps(partition);
    partition.for_each_location([&](LocationId location) {
        sweeps[location].prepare(tables, location, idle[location], result.kinds);
    });
    Propagation(tables, sweeps).run();
    for (const LocationId location : partition.locations()) {
        result.costs[location] = sweeps[location].take_costs();
    }
    return result;
}

}  // namespace waitscope::analysis
