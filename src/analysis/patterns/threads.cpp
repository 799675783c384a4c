#include "analysis/patterns/threads.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

MetricId contention_in(const RegionTraits& call) {
    switch (raw(call.time_metric)) {
    case raw("omp_critical"_metric):
        return "omp_lock_contention_critical"_metric;
    case raw("omp_lock_api"_metric):
        return "omp_lock_contention_api"_metric;
    case raw("omp_ordered"_metric):
        return "omp_ordered_wait"_metric;
    case raw("pthread_lock_api"_metric):
        return "pthread_lock_contention_mutex_lock"_metric;
    case raw("pthread_conditional"_metric):
        return "pthread_lock_contention_conditional"_metric;
    case raw("pthread_barrier"_metric):
        return "pthread_barrier_wait"_metric;
    default:
        return none<MetricId>;
    }
}

Ticks busy_until(const TeamEvent& event) {
    return event.task_time > 0 ? event.tasks_end : event.enter;
}

template <class Time>
const TeamMember& last_by(std::span<const TeamMember> team, Time&& time) {
    return *std::max_element(team.begin(), team.end(), [&](const auto& a, const auto& b) {
        return time(*a.event) < time(*b.event);
    });
}

// A thread's tasks held up nobody, unless they were the last.
Point place_barrier_wait(Timeline& timeline, const TeamEvent& event, bool ran_the_last_task) {
    const Point point = ran_the_last_task ? event.point : event.after_tasks;
    if (point.order != event.point.order) {
        // It was idle between its tasks. That is shown as one span, as if they had come first.
        timeline.late_starts[point.order] = event.enter + event.task_time;
    }
    return point;
}

}  // namespace

// A thread waits for the last to arrive, and then for the last task, whenever it runs none itself.
void charge_barrier_waits(Partition& partition, std::span<const TeamMember> team) {
    const TeamMember& last_in = last_by(team, [](const TeamEvent& event) { return event.enter; });
    const TeamMember& last_busy = last_by(team, busy_until);
    Wait* longest = nullptr;
    Ticks total = 0;
    for (const auto& [step, thread, event] : team) {
        Timeline& timeline = partition[thread];
        const Ticks leave = timeline.calls[event->point.call].leave;
        const auto idle_until = [&, event = event](Ticks time) {
            return std::max<Ticks>(0, std::min(time, leave) - event->enter - event->task_time);
        };
        const bool is_explicit =
            timeline.traits_of(event->point).time_metric == "omp_ebarrier"_metric;
        const Ticks for_threads = idle_until(last_in.event->enter);
        const Ticks for_tasks = idle_until(busy_until(*last_busy.event)) - for_threads;
        const Point point = place_barrier_wait(timeline, *event, thread == last_busy.thread);
        if (for_threads > 0) {
            timeline.add_wait(
                {for_threads,
                 point,
                 {last_in.thread, last_in.event->point},
                 is_explicit ? "omp_ebarrier_wait"_metric : "omp_ibarrier_wait"_metric,
                 Wait::Since::Team,
                 raw(event->team),
                 {},
                 0,
                 0,
                 0});
        }
        const size_t index = timeline.waits.size() - 1;
        if (for_tasks > 0 && thread != last_busy.thread && partition.finds_all()) {
            timeline.add_wait(
                {for_tasks,
                 point,
                 {last_busy.thread, last_busy.event->after_tasks},
                 is_explicit ? "omp_ebarrier_task_wait"_metric : "omp_ibarrier_task_wait"_metric,
                 Wait::Since::Team,
                 raw(event->team)});
        }
        if (for_threads > 0 && (longest == nullptr || for_threads > longest->duration)) {
            longest = &timeline.waits[index];
        }
        total = std::min(total + for_threads, Ticks{1} << 62);
    }
    if (longest != nullptr) {
        longest->instance = total;
    }
}

// A mutex is waited for because of what its holder does with it, and a condition because of all
// that the other thread has done since the two last met.
void charge_lock_wait(Partition& partition, const LockEvent& acquired, const LockEvent* taken,
                      const LockEvent& released) {
    Timeline& timeline = partition[acquired.place.location];
    const MetricId metric = contention_in(timeline.traits_of(acquired.place.point));
    const Call& call = partition.call_at(acquired.place);
    Wait wait{std::min(released.time, acquired.time) - call.enter, acquired.place.point,
              released.place, metric, Wait::Since::ThreadPair};
    const bool is_lock = metric != "pthread_lock_contention_conditional"_metric &&
                         metric != "pthread_barrier_wait"_metric;
    if (is_lock && taken != nullptr && taken->place.location == released.place.location) {
        wait.since = Wait::Since::Section;
        wait.detail = raw(taken->place.point.call);
    }
    const bool is_wanted =
        metric != none<MetricId> &&
        (partition.finds_all() || profile::spec_of(metric).relation != profile::Relation::NewWait);
    if (wait.duration > 0 && is_wanted && released.place.location != acquired.place.location) {
        timeline.add_wait(wait);
    }
}

void charge_join_wait(Partition& partition, const Place& join, const Place& end) {
    const Call& call = partition.call_at(join);
    const Ticks duration = std::min(partition.call_at(end).enter, call.leave) - call.enter;
    if (duration > 0 &&
        partition[join.location].traits_of(join.point).time_metric == "pthread_management"_metric) {
        partition[join.location].add_wait(
            {duration, join.point, end, "pthread_join_wait"_metric, Wait::Since::ThreadPair});
    }
}

}  // namespace waitscope::analysis
