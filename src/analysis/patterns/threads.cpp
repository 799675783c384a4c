#include "analysis/patterns/threads.h"

#include <algorithm>
#include <tuple>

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

// A mutex is waited for because of what its holder does with it, and a condition because of all
// that the other thread has done since the two last met.
Wait lock_wait(const CallTable& calls, const HandOver& hand_over, bool finds_all) {
    const MetricId metric = contention_in(calls.traits_of(hand_over.acquisition));
    const bool is_wanted =
        metric != none<MetricId> &&
        (finds_all || profile::spec_of(metric).relation != profile::Relation::NewWait);
    Wait wait{is_wanted ? hand_over.time - calls.at(hand_over.acquisition).enter : 0,
              hand_over.acquisition, hand_over.release, metric, Wait::Since::ThreadPair};
    const bool is_lock = metric != "pthread_lock_contention_conditional"_metric &&
                         metric != "pthread_barrier_wait"_metric;
    if (is_lock && hand_over.held_since != none<CallId>) {
        wait.since = Wait::Since::Section;
        wait.detail = raw(hand_over.held_since);
    }
    return wait;
}

Wait join_wait(const Calls& calls, const SyncPoint& join, const SyncPoint& end) {
    const Call& call = calls.at(join);
    const bool can_wait = calls.traits_of(join).time_metric == "pthread_management"_metric;
    return {can_wait ? std::min(calls.at(end).enter, call.leave) - call.enter : 0, join.point, end,
            "pthread_join_wait"_metric, Wait::Since::ThreadPair};
}

void add_creation(const SyncPoint& create, const SyncPoint& begin, WaitTables& found) {
    found.meetings[create.location].push_back(
        {create.point, {Partners::Kind::Thread, raw(begin.location)}, 0});
    found.meetings[begin.location].push_back(
        {begin.point, {Partners::Kind::Thread, raw(create.location)}, 0});
    found.dependencies[begin.location].push_back({Dependency::Kind::Origin, begin.point, create});
}

// `events` are by thread, and in the order of its life.
void follow_lives(const Calls& calls, const Column<ThreadEvent>& events, WaitTables& found) {
    using Life = ThreadEvent::Kind;
    for (size_t index = 1; index < events.size(); ++index) {
        const ThreadEvent& first = events[index - 1];
        const ThreadEvent& second = events[index];
        if (first.contingent != second.contingent || first.sequence != second.sequence ||
            first.sequence == UINT64_MAX) {
            continue;
        }
        if (first.kind == Life::Create && second.kind == Life::Begin) {
            add_creation(first.at, second.at, found);
        } else if (first.kind == Life::End && second.kind == Life::Join) {
            found.add(second.at.location, Dependency::Kind::Join,
                      join_wait(calls, second.at, first.at));
        }
    }
}

}  // namespace

WaitTables find_lock_waits(const Partition& partition, const Calls& calls,
                           const Table<HandOver>& hand_overs) {
    WaitTables found(partition);
    partition.for_each_location([&](LocationId location) {
        for (const HandOver& hand_over : hand_overs[location]) {
            found.add(location, Dependency::Kind::Lock,
                      lock_wait(calls[location], hand_over, partition.finds_all()));
        }
    });
    return found;
}

WaitTables find_join_waits(const Partition& partition, const Calls& calls,
                           const Table<ThreadEvent>& events) {
    const auto by_thread = [](const ThreadEvent& a, const ThreadEvent& b) {
        return std::tie(a.contingent, a.sequence, a.kind) <
               std::tie(b.contingent, b.sequence, b.kind);
    };
    WaitTables found(partition);
    partition.for_each_process([&](ProcessId process) {
        follow_lives(calls, rows_of_process(partition, events, process, by_thread), found);
    });
    return found;
}

}  // namespace waitscope::analysis
