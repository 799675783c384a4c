#include "analysis/patterns/request_waits.h"

#include <tuple>

#include "analysis/patterns/point_to_point.h"

namespace waitscope::analysis {
namespace {

// The late senders of one call.
struct Waited {
    Ticks time = 0;
    uint32_t last_order = 0;
};

class CallSettler {
public:
    CallSettler(const Partition& partition, LocationId location, const CallTable& calls,
                const Column<Polls>& polls, WaitTables& found, Ledger& ledger)
        : partition_(partition),
          calls_(calls),
          polls_(polls),
          waits_(found.waits[location]),
          meetings_(found.meetings[location]),
          polling_ends_(found.polling_ends[location]),
          ledger_(ledger) {}

    // `requests` are those of one call, the latest first.
    void settle(Rows<ReadyRequest> requests, Waited waited) {
        const auto classic = std::find_if(requests.begin(), requests.end(), [](const auto& each) {
            return each.metric == "mpi_latereceiver"_metric;
        });
        if (waited.time == 0 && classic != requests.end()) {
            waited = {add_late_receiver(*classic), classic->point.order};
        }
        if (partition_.finds_all()) {
            add_polls(requests.front());
            add_rest(requests.front(), waited);
        }
    }

private:
    void add(MetricId metric, Ticks duration, LocalPoint point, const ReadyRequest& on) {
        if (duration > 0) {
            const Ticks leave = calls_[point.call].leave;
            waits_.push_back(pair_wait(metric, duration, point, leave, on.cause, on.cause_leave));
        }
    }

    Ticks add_late_receiver(const ReadyRequest& on) {
        const Ticks duration = on.ready - calls_[on.point.call].enter;
        add("mpi_latereceiver"_metric, duration, on.point, on);
        ledger_.charge(on.has_data ? "mpi_clr_count"_metric : "mpi_slr_count"_metric,
                       calls_.path_of(on.point), 1);
        return duration;
    }

    static MetricId metric_in(CallKind kind, MetricId if_blocking) {
        if (kind == CallKind::Probe) {
            return "mpi_probe_wait"_metric;
        }
        if (polls(kind)) {
            return "mpi_polling_wait"_metric;
        }
        return if_blocking == "mpi_latereceiver"_metric ? "mpi_latereceiver_combined"_metric
                                                        : if_blocking;
    }

    // The two sides come in step within the run of polls, which has no checkpoint there. Its end
    // stands in if the run is mostly waiting. Otherwise its start does, so that the work between
    // the polls can be found as the cause of later waits.
    void add_polling(MetricId metric, Ticks duration, LocalPoint first_poll,
                     const ReadyRequest& on) {
        const Call& last = calls_[on.point.call];
        Wait wait = pair_wait(metric, duration, first_poll, last.leave, on.cause, on.cause_leave);
        const Ticks tail = std::min(std::exchange(wait.tail, 0), last.leave - last.enter);
        waits_.push_back(wait);
        if (2 * duration > last.enter - calls_[first_poll.call].enter) {
            const ProcessId sender = partition_.process_of(on.cause.location);
            meetings_.push_back({on.point, {Partners::Kind::Process, raw(sender)}, tail});
        }
    }

    void add_polls(const ReadyRequest& on) {
        for (const Polls& polls : polls_for(polls_, on.point.call)) {
            const CallKind kind = calls_.traits_of(polls.point).kind;
            if (const Ticks duration = polling(polls, kind, on.ready); duration > 0) {
                add_polling(metric_in(kind, none<MetricId>), duration, polls.point, on);
            }
            polling_ends_.push_back(
                {polls.point.order, std::min(on.ready, calls_[on.point.call].leave)});
        }
    }

    // It ends after the call's other waits, so it takes its place after them.
    void add_rest(const ReadyRequest& on, Waited waited) {
        const Call& call = calls_[on.point.call];
        const RegionTraits& traits = calls_.traits_of(on.point);
        const MetricId metric = metric_in(traits.kind, on.metric);
        if (metric != none<MetricId> && traits.time_metric == "mpi_point2point"_metric) {
            add(metric, std::min(on.ready, call.leave) - call.enter - waited.time,
                {on.point.call, std::max(on.point.order, waited.last_order)}, on);
        }
    }

    const Partition& partition_;
    const CallTable& calls_;
    const Column<Polls>& polls_;
    Column<Wait>& waits_;
    Column<Meeting>& meetings_;
    Column<PollingEnd>& polling_ends_;
    Ledger& ledger_;
};

auto rank_in_call(const ReadyRequest& request) {
    return std::tuple(request.ready, request.order, request.point.order, request.metric,
                      request.cause.location, request.cause.point.order);
}

// By call, and within a call the latest first.
Column<ReadyRequest> in_order(std::vector<Table<ReadyRequest>>& requests, LocationId location) {
    std::vector<Column<ReadyRequest>> parts;
    parts.reserve(requests.size());
    for (Table<ReadyRequest>& table : requests) {
        parts.push_back(std::move(table[location]));
    }
    return store::sorted_union(std::move(parts), [](const ReadyRequest& a, const ReadyRequest& b) {
        return a.point.call != b.point.call ? a.point.call < b.point.call
                                            : rank_in_call(a) > rank_in_call(b);
    });
}

// Moves `next` past the waits of `call` and of earlier calls.
Waited waited_in(CallId call, RowRef<Wait>& next, RowRef<Wait> end) {
    Waited waited;
    for (; next != end && next->point.call <= call; ++next) {
        if (next->point.call == call) {
            waited = {waited.time + next->duration, std::max(waited.last_order, next->point.order)};
        }
    }
    return waited;
}

}  // namespace

WaitTables find_request_waits(const Partition& partition, const Calls& calls,
                              const Table<Polls>& polls, const Table<Wait>& late_senders,
                              std::vector<Table<ReadyRequest>> requests, Ledgers& ledgers) {
    const auto is_same_call = [](const ReadyRequest& a, const ReadyRequest& b) {
        return a.point.call == b.point.call;
    };
    WaitTables found(partition);
    partition.for_each_location([&](LocationId location) {
        CallSettler settler(partition, location, calls[location], polls[location], found,
                            ledgers[location]);
        RowRef<Wait> late_sender = late_senders[location].begin();
        store::for_each_run(
            in_order(requests, location), is_same_call, [&](Rows<ReadyRequest> of_call) {
                settler.settle(of_call, waited_in(of_call.front().point.call, late_sender,
                                                  late_senders[location].end()));
            });
    });
    return found;
}

}  // namespace waitscope::analysis
