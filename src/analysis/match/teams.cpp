#include "analysis/match/teams.h"

#include <tuple>

#include "base/flat_map.h"

namespace waitscope::analysis {
namespace {

// A thread's event, with the numbers of its construct. Barriers are counted within their parallel
// region, so one that a thread lacks spoils only that region.
struct NumberedEvent {
    CommId team;
    uint32_t region;
    uint32_t barrier;
    LocationId thread;
    uint32_t index;

    auto construct() const { return std::tuple(team, region, barrier); }
};

Column<NumberedEvent> by_construct(const Partition& partition, const Table<TeamEvent>& events,
                                   ProcessId process) {
    Column<NumberedEvent> numbered(partition.store());
    for (const LocationId thread : partition.locations_of(process)) {
        FlatMap<CommId, NumberedEvent> latest;
        uint32_t index = 0;
        for (const TeamEvent& event : events[thread]) {
            NumberedEvent& last = latest[event.team];
            last = {event.team, event.is_barrier ? last.region : last.region + 1,
                    event.is_barrier ? last.barrier + 1 : 0, thread, index++};
            numbered.push_back(last);
        }
    }
    store::sort(numbered, [](const NumberedEvent& a, const NumberedEvent& b) {
        return a.construct() < b.construct();
    });
    return numbered;
}

// A thread may call exit before the others have reached their place in the last parallel region.
bool was_cut_by_exit(const Partition& partition, const Column<TeamEvent>& events,
                     const NumberedEvent& event) {
    const auto begins_region = [&](const TeamEvent& later) {
        return !later.is_barrier && later.team == event.team;
    };
    return partition.definitions().processes[partition.process_of(event.thread)].has_exited &&
           std::none_of(events.cursor(event.index + 1), events.end(), begins_region);
}

}  // namespace

void for_each_team_construct(const Partition& partition, const Table<TeamEvent>& events,
                             ProcessId process, ProblemTable& problems,
                             const std::function<void(std::span<const TeamMember>)>& visit) {
    const Definitions& definitions = partition.definitions();
    const auto is_same = [](const NumberedEvent& a, const NumberedEvent& b) {
        return a.construct() == b.construct();
    };
    std::vector<TeamMember> team;
    store::for_each_run(
        by_construct(partition, events, process), is_same, [&](Rows<NumberedEvent> rows) {
            const NumberedEvent& first = rows.front();
            if (first.team == none<CommId> || definitions.comms[first.team].is_self()) {
                return;
            }
            if (rows.size() == definitions.groups[definitions.comms[first.team].group].size()) {
                team.clear();
                for (const NumberedEvent& row : rows) {
                    team.push_back({row.thread, events[row.thread][row.index]});
                }
                visit(team);
            } else if (!was_cut_by_exit(partition, events[first.thread], first)) {
                problems[first.thread].note(ProblemKind::UnmatchedCollective, [&] {
                    return "an OpenMP construct on " + partition.name_of(first.thread);
                });
            }
        });
}

}  // namespace waitscope::analysis
