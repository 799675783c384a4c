#include "analysis/patterns/devices.h"
#include "analysis/patterns/process_work.h"

namespace waitscope::analysis {
namespace {

// A runtime's thread for callbacks, or one in a profile, comes from nowhere. It goes on from work
// that has just ended, or else from what the first thread was doing.
std::optional<Dependency> beginning_at(Ticks start, const ProcessWork& all_work,
                                       const Column<DeviceCall>& first_thread) {
    const CallRef next =
        std::partition_point(first_thread.begin(), first_thread.end(),
                             [&](const DeviceCall& call) { return call.enter < start; });
    const CallRef call = next == first_thread.begin() ? CallRef() : next - 1;
    const Ticks since = call ? call->enter : INT64_MIN;
    const WorkRef work = all_work.last_to_end(since, start, [](WorkRef /*any*/) { return true; });
    if (work && (!call || 4 * (start - work->end) <= work->end - since)) {
        return Dependency{Dependency::Kind::Beginning, {}, work->end_point()};
    }
    if (!call) {
        return std::nullopt;
    }
    const SyncPoint after{call->at.location, call->after};
    return Dependency{
        Dependency::Kind::Beginning, {}, call->leave <= start ? after : call->at, start};
}

}  // namespace

WaitTables find_thread_beginnings(const Partition& partition, const Locations& locations,
                                  const DeviceTables& devices, const Launches& launches) {
    WaitTables found(partition);
    partition.for_each_process([&](ProcessId process) {
        const IdRange<LocationId> threads = partition.locations_of(process);
        const ProcessWork all_work(partition, launches, process);
        for (const LocationId thread : threads) {
            if (thread == threads.first || devices.calls[thread].empty()) {
                continue;
            }
            if (const auto beginning = beginning_at(locations[thread].first_time, all_work,
                                                    devices.calls[threads.first])) {
                found.dependencies[thread].push_back(*beginning);
            }
        }
    });
    return found;
}

}  // namespace waitscope::analysis
