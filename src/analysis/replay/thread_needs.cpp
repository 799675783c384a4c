// Barriers, locks and joins. Tasks stay on the threads that ran them, and locks keep their order.

#include "analysis/match/teams.h"
#include "analysis/replay/needs.h"

namespace waitscope::analysis {
namespace {

// A thread that runs tasks in a barrier has arrived only when the last of them ends.
void add_barrier(std::span<const TeamMember> team, std::vector<GraphWriter::Source>& arrivals,
                 GraphWriter& writer) {
    arrivals.clear();
    for (const auto& [thread, event] : team) {
        arrivals.push_back({NodeRef::call_of({thread, event.after_tasks}), event.busy_until()});
    }
    const GraphWriter::Source all = writer.join(arrivals);
    for (const auto& [thread, event] : team) {
        writer.add_need({thread, event.after_tasks}, all, event.busy_until());
    }
}

void add_team_needs(const Partition& partition, const Table<TeamEvent>& events, GraphParts& parts) {
    ProblemTable already_noted(partition);
    partition.for_each_process([&](ProcessId process) {
        if (partition.locations_of(process).size() < 2) {
            return;
        }
        GraphWriter writer(parts, partition.locations_of(process).first);
        std::vector<GraphWriter::Source> arrivals;
        for_each_team_construct(partition, events, process, already_noted,
                                [&](std::span<const TeamMember> team) {
                                    if (team.front().event.is_barrier && team.size() > 1) {
                                        add_barrier(team, arrivals, writer);
                                    }
                                });
        writer.flush();
    });
}

bool is_pthread_barrier(const Calls& calls, const SyncPoint& point) {
    return calls.traits_of(point).time_metric == "pthread_barrier"_metric;
}

// The call that holds an instant, if that is of the same call path.
SyncPoint enclosing_call(const Calls& calls, SyncPoint instant) {
    const CallId call = instant.point.call;
    const CallTable& table = calls[instant.location];
    if (raw(call) > 0 && table.is_instant_in_previous(call)) {
        instant.point.call = id_at<CallId>(raw(call) - 1);
    }
    return instant;
}

}  // namespace

void add_thread_needs(const Partition& partition, const WaitStates& states, GraphParts& parts) {
    const Calls& calls = states.scan.calls;
    add_team_needs(partition, states.scan.threads.teams, parts);
    partition.for_each_location([&](LocationId location) {
        GraphWriter writer(parts, location);
        for (const HandOver& hand_over : states.hand_overs[location]) {
            if (const SyncPoint at{location, hand_over.acquisition};
                !is_pthread_barrier(calls, at)) {
                writer.add_need(at, {NodeRef::call_of(hand_over.release), hand_over.time});
            }
        }
        for (const Dependency& row : states.waits.dependencies[location]) {
            if (row.kind == Dependency::Kind::Join) {
                writer.add_need({location, row.point},
                                {NodeRef::call_of(row.cause), calls.at(row.cause).enter});
            }
        }
        writer.flush();
    });
    add_needs_of_groups(partition, calls, parts, [&](LocationId location, const AddMember& add) {
        for (const HandOver& hand_over : states.hand_overs[location]) {
            if (is_pthread_barrier(calls, {location, hand_over.acquisition})) {
                add(hand_over.acquisition, enclosing_call(calls, hand_over.release));
            }
        }
    });
}

}  // namespace waitscope::analysis
