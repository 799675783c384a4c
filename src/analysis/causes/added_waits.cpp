// The analysis of causes is made again, on a copy of the waits to which the new ones are added. A
// new wait has only times, so in that copy each call is one synchronisation point.

#include "analysis/causes/added_waits.h"

#include <map>

#include "analysis/causes/delay_costs.h"
#include "analysis/causes/delays.h"

namespace waitscope::analysis {
namespace {

// Costs are summed by kind. The new waits borrow one, which the built-in waits give up.
constexpr DelayKind borrowed_kind = DelayKind::OneSided;
constexpr MetricId borrowed_metric = "mpi_rma_wait_at_fence"_metric;
constexpr MetricId stand_in_metric = "mpi_barrier_wait"_metric;

// Times have been through seconds, and may have been rounded.
constexpr Ticks tolerance = 2;

LocalPoint point_of(CallId call) {
    return {call, raw(call)};
}

size_t calls_until(const CallTable& calls, Ticks time) {
    return std::partition_point(calls.synchronising.begin(), calls.synchronising.end(),
                                [&](const Call& call) { return call.enter <= time + tolerance; })
        .index();
}

// The waiter's point is its last call by the start. The causer's is the call that it is in at the
// end, or else its next.
std::optional<Wait> place(const Partition& partition, const Calls& calls, const AddedWait& added) {
    const CallTable& waiter = calls[added.location];
    const CallTable& causer = calls[added.causer];
    const Ticks end = added.start + added.duration;
    const size_t own_calls = calls_until(waiter, added.start);
    size_t cause = calls_until(causer, end);
    if (cause > 0 && (cause == causer.synchronising.size() ||
                      causer.synchronising.row(cause - 1).leave + tolerance >= end)) {
        --cause;
    }
    if (own_calls == 0 || causer.synchronising.empty() || added.location == added.causer) {
        return std::nullopt;
    }
    const CallId call = id_at<CallId>(own_calls - 1);
    Wait wait = pair_wait(borrowed_metric, added.duration, point_of(call), waiter[call].leave,
                          {added.causer, point_of(id_at<CallId>(cause))},
                          causer.synchronising.row(cause).leave);
    const bool is_among_threads =
        partition.process_of(added.location) == partition.process_of(added.causer);
    wait.since = is_among_threads ? Wait::Since::ThreadPair : Wait::Since::Pair;
    wait.path = added.path;
    wait.start = added.start;
    return wait;
}

// Where a call has both kinds of wait, the new ones take their time from the built-in ones.
void add_built_in(const Column<Wait>& built_in, Column<Wait>& waits) {
    const auto by_call = [](const Wait& a, const Wait& b) { return a.point.call < b.point.call; };
    store::sort(waits, by_call);
    const size_t added = waits.size();
    CallId call = none<CallId>;
    Ticks taken = 0;
    for (Wait wait : built_in) {
        if (std::exchange(call, wait.point.call) != wait.point.call) {
            const auto [first, last] =
                std::equal_range(waits.cursor(0), waits.cursor(added), wait, by_call);
            taken = 0;
            std::for_each(first, last, [&](const Wait& other) { taken += other.duration; });
        }
        const Ticks overlap = std::min(taken, wait.duration);
        taken -= overlap;
        wait.duration -= overlap;
        wait.point = point_of(wait.point.call);
        wait.cause.point = point_of(wait.cause.point.call);
        wait.metric = delay_kind_of(wait.metric) == borrowed_kind ? stand_in_metric : wait.metric;
        if (wait.duration > 0) {
            waits.push_back(wait);
        }
    }
    store::sort(waits, by_call);
}

std::vector<profile::Cell> costs_in(const Partition& partition, const Ledgers& ledgers) {
    const DelayMetrics metrics = delay_metrics[raw(borrowed_kind)];
    std::vector<profile::Cell> cells;
    for (const LocationId location : partition.locations()) {
        std::map<CallPathId, double> by_path;
        ledgers[location].for_each([&](MetricId metric, CallPathId path, double ticks) {
            if (metric == metrics.short_term || metric == metrics.long_term) {
                by_path[path] += ticks;
            }
        });
        for (const auto& [path, ticks] : by_path) {
            cells.push_back({path, location, partition.definitions().seconds(ticks)});
        }
    }
    return cells;
}

}  // namespace

std::vector<profile::Cell> trace_added_waits(const Partition& partition, const WaitStates& states,
                                             const Column<AddedWait>& added) {
    const Calls& calls = states.scan.calls;
    WaitTables all(partition);
    for (const AddedWait& row : added) {
        if (const std::optional<Wait> wait = place(partition, calls, row)) {
            all.waits[row.location].push_back(*wait);
        }
    }
    partition.for_each_location([&](LocationId location) {
        add_built_in(states.waits.waits[location], all.waits[location]);
        for (Meeting meeting : states.waits.meetings[location]) {
            meeting.point = point_of(meeting.point.call);
            all.meetings[location].push_back(meeting);
        }
        store::sort(all.meetings[location],
                    [](const Meeting& a, const Meeting& b) { return a.is_before(b); });
    });
    const Delays delays =
        find_delays(partition, states.scan.locations, calls, all, states.members.subsets);
    const DelayTables tables{partition, calls, all.waits, delays};
    Ledgers ledgers(partition);
    charge_delay_costs(tables, propagate_costs(tables, Table<IdleRange>(partition)), ledgers);
    return costs_in(partition, ledgers);
}

}  // namespace waitscope::analysis
