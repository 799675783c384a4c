#include <algorithm>

#include "analysis/match/teams.h"
#include "analysis/patterns/threads.h"

namespace waitscope::analysis {
namespace {

using Team = std::span<const TeamMember>;

template <class Time>
const TeamMember& last_by(Team team, Time&& time) {
    return *std::max_element(team.begin(), team.end(), [&](const auto& a, const auto& b) {
        return time(a.event) < time(b.event);
    });
}

// A thread waits for the last to arrive, and then for the last task, whenever it runs none itself.
class Barrier {
public:
    Barrier(const Calls& calls, Team team)
        : calls_(calls),
          team_(team),
          last_in_(last_by(team, [](const TeamEvent& event) { return event.enter; })),
          last_busy_(last_by(team, std::mem_fn(&TeamEvent::busy_until))) {}

    void add_waits(bool with_tasks, WaitTables& found) const {
        const TeamMember* longest = &team_.front();
        Ticks total = 0;
        for (const TeamMember& member : team_) {
            longest = for_threads(member) > for_threads(*longest) ? &member : longest;
            total = std::min(total + for_threads(member), Ticks{1} << 62);
        }
        for (const TeamMember& member : team_) {
            const bool is_explicit =
                calls_[member.thread].traits_of(member.event.point).time_metric ==
                "omp_ebarrier"_metric;
            Wait wait = wait_of(
                member, is_explicit ? "omp_ebarrier_wait"_metric : "omp_ibarrier_wait"_metric,
                for_threads(member), {last_in_.thread, last_in_.event.point});
            wait.instance = &member == longest ? total : 0;
            found.add(member.thread, Dependency::Kind::Barrier, wait);

            const Ticks for_tasks =
                idle_until(member, last_busy_.event.busy_until()) - wait.duration;
            if (for_tasks > 0 && &member != &last_busy_ && with_tasks) {
                found.add(member.thread, Dependency::Kind::Barrier,
                          wait_of(member,
                                  is_explicit ? "omp_ebarrier_task_wait"_metric
                                              : "omp_ibarrier_task_wait"_metric,
                                  for_tasks, {last_busy_.thread, last_busy_.event.after_tasks}));
            }
        }
    }

private:
    Ticks idle_until(const TeamMember& member, Ticks time) const {
        const Ticks leave = calls_[member.thread].at(member.event.point).leave;
        return std::max<Ticks>(0,
                               std::min(time, leave) - member.event.enter - member.event.task_time);
    }

    Ticks for_threads(const TeamMember& member) const {
        return idle_until(member, last_in_.event.enter);
    }

    // A thread's tasks held up nobody, unless they were the last. The time in which it was idle
    // between them is shown as one span, as if they had come first.
    Wait wait_of(const TeamMember& member, MetricId metric, Ticks duration,
                 const SyncPoint& cause) const {
        const TeamEvent& event = member.event;
        const LocalPoint point = &member == &last_busy_ ? event.point : event.after_tasks;
        return {.duration = duration,
                .point = point,
                .cause = cause,
                .metric = metric,
                .since = Wait::Since::Team,
                .detail = raw(event.team),
                .start = point.order == event.point.order ? Wait::at_enter
                                                          : event.enter + event.task_time};
    }

    const Calls& calls_;
    const Team team_;
    const TeamMember& last_in_;
    const TeamMember& last_busy_;
};

void add_meetings(Team team, Table<Meeting>& meetings) {
    const Ticks first_enter =
        std::min_element(team.begin(), team.end(), [](const auto& a, const auto& b) {
            return a.event.enter < b.event.enter;
        })->event.enter;
    for (const auto& [thread, event] : team) {
        meetings[thread].push_back({event.is_barrier ? event.after_tasks : event.point,
                                    {Partners::Kind::Team, raw(event.team)},
                                    event.is_barrier ? 0 : event.enter - first_enter});
    }
}

}  // namespace

WaitTables find_barrier_waits(const Partition& partition, const Calls& calls,
                              const Table<TeamEvent>& events, ProblemTable& problems) {
    WaitTables found(partition);
    partition.for_each_process([&](ProcessId process) {
        for_each_team_construct(partition, events, process, problems, [&](Team team) {
            add_meetings(team, found.meetings);
            if (team.front().event.is_barrier) {
                Barrier(calls, team).add_waits(partition.finds_all(), found);
            }
        });
    });
    return found;
}

}  // namespace waitscope::analysis
