#include "analysis/match/dependencies.h"

#include <tuple>

#include "analysis/patterns/point_to_point.h"
#include "base/sort_runs.h"

namespace waitscope::analysis {
namespace {

// The late senders of one call.
struct Waited {
    Ticks time = 0;
    uint32_t last_order = 0;
};

class CallSettler {
public:
    CallSettler(const Partition& partition, Timeline& timeline)
        : finds_all_(partition.finds_all()), timeline_(timeline) {}

    // `dependencies` are those of one call, the latest first.
    void settle(std::span<const Dependency> dependencies, Waited waited) {
        const auto classic =
            std::find_if(dependencies.begin(), dependencies.end(),
                         [](const auto& each) { return each.metric == "mpi_latereceiver"_metric; });
        if (waited.time == 0 && classic != dependencies.end()) {
            waited = {add_late_receiver(*classic), classic->point.order};
        }
        if (finds_all_) {
            add_polls(dependencies.front());
            add_rest(dependencies.front(), waited);
        }
    }

private:
    void add(MetricId metric, Ticks duration, Point point, const Dependency& on) {
        if (duration > 0) {
            const Ticks leave = timeline_.calls[point.call].leave;
            timeline_.add_wait(pair_wait(metric, duration, point, leave, on.cause, on.cause_leave));
        }
    }

    Ticks add_late_receiver(const Dependency& on) {
        const Ticks duration = on.ready - timeline_.calls[on.point.call].enter;
        add("mpi_latereceiver"_metric, duration, on.point, on);
        timeline_.charge(on.has_data ? "mpi_clr_count"_metric : "mpi_slr_count"_metric, on.point,
                         1);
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

    void add_polls(const Dependency& on) {
        for (const Polls& polls : polls_for(timeline_, on.point.call)) {
            const CallKind kind = timeline_.traits_of(polls.point).kind;
            add(metric_in(kind, none<MetricId>), polling(polls, kind, on.ready), polls.point, on);
            timeline_.polled_until[polls.point.order] =
                std::min(on.ready, timeline_.calls[on.point.call].leave);
        }
    }

    // It ends after the call's other waits, so it takes its place after them.
    void add_rest(const Dependency& on, Waited waited) {
        const Call& call = timeline_.calls[on.point.call];
        const RegionTraits& traits = timeline_.traits_of(on.point);
        const MetricId metric = metric_in(traits.kind, on.metric);
        if (metric != none<MetricId> && traits.time_metric == "mpi_point2point"_metric) {
            add(metric, std::min(on.ready, call.leave) - call.enter - waited.time,
                {on.point.call, std::max(on.point.order, waited.last_order)}, on);
        }
    }

    const bool finds_all_;
    Timeline& timeline_;
};

auto rank_in_call(const Dependency& dependency) {
    return std::tuple(dependency.ready, dependency.order, dependency.point.order, dependency.metric,
                      dependency.cause.location, dependency.cause.point.order);
}

void settle(const Partition& partition, Timeline& timeline, std::vector<Dependency> dependencies) {
    const auto comes_first = [](const Dependency& a, const Dependency& b) {
        return a.point.call != b.point.call ? a.point.call < b.point.call
                                            : rank_in_call(a) > rank_in_call(b);
    };
    sort_runs(dependencies, comes_first);
    sort_runs(timeline.waits,
              [](const Wait& a, const Wait& b) { return a.point.call < b.point.call; });
    const size_t earlier_waits = timeline.waits.size();
    size_t next_wait = 0;
    CallSettler settler(partition, timeline);
    for (auto first = dependencies.begin(); first != dependencies.end();) {
        const CallId call = first->point.call;
        const auto last = std::find_if(first, dependencies.end(), [&](const Dependency& each) {
            return each.point.call != call;
        });
        Waited waited;
        for (; next_wait < earlier_waits && timeline.waits[next_wait].point.call <= call;
             ++next_wait) {
            const Wait& wait = timeline.waits[next_wait];
            if (wait.point.call == call) {
                waited = {waited.time + wait.duration,
                          std::max(waited.last_order, wait.point.order)};
            }
        }
        settler.settle({first, last}, waited);
        first = last;
    }
}

}  // namespace

void settle_dependencies(Partition& partition, Dependencies& dependencies) {
    dependencies.deliver();
    partition.for_each_timeline([&](Timeline& timeline) {
        settle(partition, timeline, dependencies.take(timeline.location));
    });
}

}  // namespace waitscope::analysis
