// Only calls that blocked in the recording are known to need another thread.

#include "analysis/replay/needs.h"

namespace waitscope::analysis {
namespace {

// A rank needs all that had started the collective by the time at which it was complete.
void add_collective(Rows<WakeEvent> history, GraphWriter& writer) {
    std::vector<GraphWriter::Source> starts;
    for (const WakeEvent& event : history) {
        if (!event.is_blocked()) {
            starts.push_back({NodeRef::call_of(event.at), event.time});
        } else if (!starts.empty()) {
            starts = {writer.join(starts)};
            writer.add_need(event.at, starts.front());
        }
    }
}

struct Birth {
    LocationId worker;
    Ticks time;
};

// The rows are those of the parents' first threads.
Table<Birth> births_of_workers(const Partition& partition, const Calls& calls) {
    return mail_from_processes<Birth>(partition, [&](ProcessId process, auto& outbox) {
        const ProcessId parent = partition.definitions().processes[process].parent;
        const IdRange<LocationId> own = partition.locations_of(process);
        if (parent != none<ProcessId> && own.size() > 0 &&
            partition.locations_of(parent).size() > 0 && !calls[own.first].synchronising.empty()) {
            outbox.post(partition.locations_of(parent).first,
                        {own.first, calls[own.first].synchronising.front().enter});
        }
    });
}

// The parent's last call before it is mostly the moment at which it started the worker.
void add_birth(const Birth& birth, LocationId parent, const CallTable& calls, GraphWriter& writer) {
    const auto later =
        std::partition_point(calls.synchronising.begin(), calls.synchronising.end(),
                             [&](const Call& call) { return call.enter <= birth.time; });
    if (later.index() > 0) {
        writer.add_need({birth.worker, {CallId{0}, 0}},
                        {NodeRef::of(parent, later.index() - 1, false), birth.time},
                        Gate::at_start);
    }
}

}  // namespace

void add_wakeup_needs(const Partition& partition, const WaitStates& states, GraphParts& parts) {
    const Wakeups& wakeups = states.wakeups;
    const Table<Birth> births = births_of_workers(partition, states.scan.calls);
    partition.for_each_location([&](LocationId location) {
        GraphWriter writer(parts, location);
        for (const Wakeup& row : wakeups.rows[location]) {
            writer.add_need({location, row.point}, {NodeRef::call_of(row.waker), row.until});
        }
        for (const Birth& birth : births[location]) {
            add_birth(birth, location, states.scan.calls[location], writer);
        }
        store::for_each_run(wakeups.collectives[location], is_same_key,
                            [&](Rows<WakeEvent> history) { add_collective(history, writer); });
        writer.flush();
    });
}

}  // namespace waitscope::analysis
