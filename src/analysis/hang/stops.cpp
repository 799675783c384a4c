#include "analysis/hang/stops.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

using PendingKind = trace::pending::Kind;
using trace::stopped::Habit;

// Without the recorder's notes, a send that is open still names its receiver.
std::vector<Pending> pending_of(const Ending& ending) {
    if (!ending.pending.empty() || !ending.open_send) {
        return ending.pending;
    }
    return {{PendingKind::Send, *ending.open_send}};
}

Activity activity_in(const RegionTraits& call, const Ending& ending) {
    const MetricId metric = call.time_metric;
    // LLVM's OpenMP runtime tells of a call for a lock only when it has returned.
    if (!ending.pending.empty() && ending.pending.front().kind == PendingKind::Lock) {
        return Activity::Waiting;
    }
    if (ending.stop && ending.stop->habit == Habit::InKernel) {
        return Activity::Blocked;
    }
    if (polls(call.kind)) {
        return Activity::Polling;
    }
    if (metric == "pthread_conditional"_metric || metric == "omp_taskwait"_metric) {
        return Activity::Listening;
    }
    if (call.can_block && !is_device_call(call.kind)) {
        return Activity::Waiting;
    }
    if (is_device_call(call.kind)) {
        return Activity::OnDevice;
    }
    if (metric == "blocked"_metric) {
        return Activity::Listening;
    }
    if (is_mpi(call.kind)) {
        return Activity::Blocked;
    }
    return call.nature == Nature::OffCpu && metric == "comp"_metric ? Activity::Sleeping
                                                                    : Activity::Computing;
}

// A wait that times out and begins again is one wait.
double blocked_seconds_of(const Stop& stop, const StopRecord& record) {
    if (stop.activity == Activity::Computing || stop.activity == Activity::Idle) {
        return 0;
    }
    const bool may_repeat = stop.activity != Activity::Waiting || is_of_gloo(stop.call);
    return stop.activity == Activity::Polling || (may_repeat && record.habit == Habit::Polls)
               ? record.seconds_without_progress
               : record.seconds_in_place;
}

Stop stop_of(const RegionCatalog& regions, LocationId location, ProcessId process,
             const LocationFacts& facts, const CallTable& calls) {
    const Ending& ending = facts.ending;
    Stop stop{location,
              process,
              none<CallPathId>,
              ending.context,
              {},
              Life::Alive,
              facts.events == 0 ? Activity::Unrecorded : Activity::Idle,
              ending.sequence,
              false,
              ending.stop.has_value(),
              0,
              0};
    if (ending.path != none<LocalPathId>) {
        stop.path = calls.global_paths[ending.path];
        stop.call = calls.paths[ending.path].traits;
        stop.activity = activity_in(stop.call, ending);
    }
    for (LocalPathId path = ending.path; path != none<LocalPathId>;
         path = calls.paths[path].parent) {
        stop.is_in_parallel_region =
            stop.is_in_parallel_region ||
            regions.describe(calls.paths[path].region).paradigm == trace::Paradigm::OpenMp;
    }
    if (ending.stop) {
        stop.life = ending.stop->life;
        stop.blocked_seconds = blocked_seconds_of(stop, *ending.stop);
        stop.seconds_without_progress = ending.stop->seconds_without_progress;
    }
    return stop;
}

}  // namespace

bool fits(const Envelope& wanted, const Envelope& message) {
    return wanted.comm == message.comm && wanted.epoch == message.epoch &&
           (wanted.peer == none<ProcessId> || wanted.peer == message.peer) &&
           (wanted.tag == trace::pending::any || wanted.tag == message.tag);
}

Stops collect_stops(const Partition& partition, const RegionCatalog& regions,
                    const Locations& locations, const Calls& calls,
                    const Table<Envelope>& unreceived) {
    Stops own;
    for (const LocationId location : partition.locations()) {
        const LocationFacts& facts = locations[location];
        const ProcessId process = partition.process_of(location);
        const LocationId first = partition.locations_of(process).first;
        const bool is_open = facts.ending.path != none<LocalPathId> || facts.ending.stop ||
                             (location == first && facts.events == 0);
        if (!is_open || !partition.is_thread(location)) {
            continue;
        }
        own.threads.push_back(stop_of(regions, location, process, facts, calls[location]));
        const Column<Envelope>& on_the_way = unreceived[first];
        for (const Pending& pending : pending_of(facts.ending)) {
            const auto is_wanted = [&](const Envelope& sent) { return fits(pending.with, sent); };
            own.needs.push_back({location, pending,
                                 pending.kind == PendingKind::Receive &&
                                     std::any_of(on_the_way.begin(), on_the_way.end(), is_wanted)});
        }
    }
    return {partition.exchange().collect(std::move(own.threads)),
            partition.exchange().collect(std::move(own.needs))};
}

}  // namespace waitscope::analysis
