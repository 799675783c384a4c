#include "analysis/match/threads.h"

#include <algorithm>
#include <tuple>

#include "analysis/patterns/threads.h"

namespace waitscope::analysis {
namespace {

// Calls visit(span) for each run of neighbours that `is_same` groups.
template <class T, class IsSame, class Visit>
void for_each_run(const std::vector<T>& items, IsSame&& is_same, Visit&& visit) {
    for (auto first = items.begin(), last = first; first != items.end(); first = last) {
        last = std::find_if_not(first, items.end(),
                                [&](const T& item) { return is_same(*first, item); });
        visit(std::span<const T>(first, last));
    }
}

template <class T>
std::vector<T> of_all_threads(const Partition& partition, ProcessId process,
                              std::vector<T> Timeline::*list) {
    std::vector<T> all;
    for (const LocationId thread : partition.locations_of(process)) {
        all.insert(all.end(), (partition[thread].*list).begin(), (partition[thread].*list).end());
    }
    return all;
}

// Barriers are counted within their parallel region, so one that a thread lacks spoils only that.
std::vector<TeamMember> team_members(const Partition& partition, ProcessId process) {
    std::vector<TeamMember> members;
    for (const LocationId thread : partition.locations_of(process)) {
        FlatMap<CommId, TeamMember::Step> steps;
        for (const TeamEvent& event : partition[thread].team_events) {
            TeamMember::Step& step = steps[event.team];
            step = event.is_barrier ? TeamMember::Step{step.region, step.barrier + 1}
                                    : TeamMember::Step{step.region + 1, 0};
            members.push_back({step, thread, &event});
        }
    }
    std::sort(members.begin(), members.end(), [](const TeamMember& a, const TeamMember& b) {
        return std::tuple(a.key(), a.thread) < std::tuple(b.key(), b.thread);
    });
    return members;
}

// A thread may call exit before the others have reached their place in the last parallel region.
bool was_cut_by_exit(const Partition& partition, std::span<const TeamMember> team) {
    const Timeline& timeline = partition[team.front().thread];
    const TeamEvent* end = timeline.team_events.data() + timeline.team_events.size();
    const auto begins_region = [&](const TeamEvent& later) {
        return !later.is_barrier && later.team == team.front().event->team;
    };
    return partition.definitions().processes[partition.process_of(timeline.location)].has_exited &&
           std::none_of(team.front().event + 1, end, begins_region);
}

void match_team(Partition& partition, std::span<const TeamMember> team) {
    const Definitions& definitions = partition.definitions();
    const CommId id = team.front().event->team;
    if (id == none<CommId> || definitions.comms[id].is_self()) {
        return;
    }
    const bool is_whole = team.size() == definitions.groups[definitions.comms[id].group].size();
    if (!is_whole && was_cut_by_exit(partition, team)) {
        return;
    }
    if (!is_whole) {
        partition[team.front().thread].problems.note(ProblemKind::UnmatchedCollective, [&] {
            return "an OpenMP construct on " + partition.name_of(team.front().thread);
        });
        return;
    }
    const auto first = std::min_element(team.begin(), team.end(), [](const auto& a, const auto& b) {
        return a.event->enter < b.event->enter;
    });
    for (const auto& [step, thread, event] : team) {
        const Ticks tail = event->is_barrier ? 0 : event->enter - first->event->enter;
        partition[thread].sync_points.push_back(
            {event->is_barrier ? event->after_tasks : event->point,
             {Partners::Kind::Team, raw(id)},
             tail});
    }
    if (first->event->is_barrier) {
        charge_barrier_waits(partition, team);
    }
}

void match_locks(Partition& partition, ProcessId process) {
    std::vector<LockEvent> events = of_all_threads(partition, process, &Timeline::lock_events);
    std::stable_sort(events.begin(), events.end(), [](const LockEvent& a, const LockEvent& b) {
        return std::tie(a.lock, a.acquisition, a.is_release, a.time) <
               std::tie(b.lock, b.acquisition, b.is_release, b.time);
    });
    const auto same_lock = [](const LockEvent& a, const LockEvent& b) { return a.lock == b.lock; };
    for_each_run(events, same_lock, [&](std::span<const LockEvent> history) {
        const LockEvent* taken = nullptr;
        const LockEvent* released = nullptr;
        const LockEvent* taken_before_release = nullptr;
        for (const LockEvent& event : history) {
            if (event.is_release) {
                released = &event;
                taken_before_release = taken;
                continue;
            }
            // Readers, and the threads at a barrier, all wait for the same release.
            if (released != nullptr) {
                charge_lock_wait(partition, event, taken_before_release, *released);
            }
            // A nested acquisition repeats its number.
            if (taken == nullptr || taken->acquisition != event.acquisition) {
                taken = &event;
            }
        }
    });
}

void match_lives(Partition& partition, ProcessId process) {
    using Life = ThreadEvent::Kind;
    std::vector<ThreadEvent> events = of_all_threads(partition, process, &Timeline::thread_events);
    std::stable_sort(events.begin(), events.end(), [](const ThreadEvent& a, const ThreadEvent& b) {
        return std::tie(a.contingent, a.sequence, a.kind) <
               std::tie(b.contingent, b.sequence, b.kind);
    });
    for (size_t index = 1; index < events.size(); ++index) {
        const ThreadEvent& first = events[index - 1];
        const ThreadEvent& second = events[index];
        if (first.contingent != second.contingent || first.sequence != second.sequence ||
            first.sequence == UINT64_MAX) {
            continue;
        }
        if (first.kind == Life::Create && second.kind == Life::Begin) {
            const auto meet = [&](const Place& own, const Place& other) {
                partition[own.location].sync_points.push_back(
                    {own.point, {Partners::Kind::Thread, raw(other.location)}, 0});
            };
            meet(first.place, second.place);
            meet(second.place, first.place);
            partition[second.place.location].origins.push_back({second.place.point, first.place});
        } else if (first.kind == Life::End && second.kind == Life::Join) {
            charge_join_wait(partition, second.place, first.place);
        }
    }
}

}  // namespace

void match_threads(Partition& partition) {
    partition.for_each_process([&](ProcessId process) {
        const auto same_step = [](const TeamMember& a, const TeamMember& b) {
            return a.key() == b.key();
        };
        for_each_run(team_members(partition, process), same_step,
                     [&](std::span<const TeamMember> team) { match_team(partition, team); });
        match_locks(partition, process);
        if (partition.finds_all()) {
            match_lives(partition, process);
        }
    });
}

}  // namespace waitscope::analysis
