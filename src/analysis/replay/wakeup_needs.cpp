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

}  // namespace

void add_wakeup_needs(const Partition& partition, const Wakeups& wakeups, GraphParts& parts) {
    partition.for_each_location([&](LocationId location) {
        GraphWriter writer(parts, location);
        for (const Wakeup& row : wakeups.rows[location]) {
            writer.add_need({location, row.point}, {NodeRef::call_of(row.waker), row.until});
        }
        store::for_each_run(
            wakeups.collectives[location],
            [](const WakeEvent& a, const WakeEvent& b) { return a.key == b.key; },
            [&](Rows<WakeEvent> history) { add_collective(history, writer); });
        writer.flush();
    });
}

}  // namespace waitscope::analysis
