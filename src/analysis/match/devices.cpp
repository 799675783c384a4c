#include "analysis/match/devices.h"

#include <map>

#include "analysis/patterns/devices.h"
#include "base/text.h"

namespace waitscope::analysis {
namespace {

// A stream's further lanes come right after its first.
std::map<LocationId, LocationId> first_lanes(const Partition& partition, ProcessId process) {
    std::map<LocationId, LocationId> firsts;
    LocationId first = none<LocationId>;
    for (const LocationId location : partition.locations_of(process)) {
        if (!contains(partition.definitions().locations[location].name, trace::lane_infix)) {
            first = location;
        }
        firsts[location] = first;
    }
    return firsts;
}

void charge_gaps(Partition& partition, const Launches& launches, ProcessId process) {
    const std::map<LocationId, LocationId> streams = first_lanes(partition, process);
    std::map<trace::DeviceId, std::optional<Ticks>> free_from;
    std::map<LocationId, const DeviceWork*> last_of;
    for (DeviceWork* work : launches.by_start()) {
        const LocationId lane = work->place.location;
        std::optional<Ticks>& device = free_from[partition.definitions().locations[lane].device];
        charge_gap(partition, launches, *work,
                   {device, std::exchange(last_of[streams.at(lane)], work)});
        device = std::max(device.value_or(work->end), work->end);
    }
}

// A runtime's thread for callbacks, or one in a profile, comes from nowhere. It goes on from work
// that has just ended, or else from what the first thread was doing.
std::optional<Origin> beginning_at(Ticks start, const Launches& launches, const Timeline& first) {
    const std::vector<DeviceCall>& calls = first.device.calls;
    const auto next = std::partition_point(
        calls.begin(), calls.end(), [&](const DeviceCall& call) { return call.enter < start; });
    const DeviceCall* call = next == calls.begin() ? nullptr : &next[-1];
    const Ticks since = call == nullptr ? INT64_MIN : call->enter;
    const DeviceWork* work =
        launches.last_to_end(since, start, [](const DeviceWork& /*any*/) { return true; });
    if (work != nullptr && (call == nullptr || 4 * (start - work->end) <= work->end - since)) {
        return Origin{{}, work->end_place()};
    }
    if (call == nullptr) {
        return std::nullopt;
    }
    return Origin{
        {}, call->leave <= start ? Place{first.location, call->after} : call->place, start};
}

// Of calls within each other only one waits: the outermost that is known to.
void charge_host_waits(Partition& partition, const Launches& launches,
                       std::span<const DeviceCall> calls) {
    while (!calls.empty()) {
        size_t count = 1;
        while (count < calls.size() && calls[count].is_nested &&
               calls[count].place.point.order < calls.front().after.order) {
            ++count;
        }
        calls =
            calls.subspan(charge_host_wait(partition, launches, calls.first(count)) ? count : 1);
    }
}

bool uses_devices(const Partition& partition, ProcessId process) {
    for (const LocationId location : partition.locations_of(process)) {
        if (!partition[location].device.calls.empty() || !partition[location].device.work.empty()) {
            return true;
        }
    }
    return false;
}

}  // namespace

void match_devices(Partition& partition) {
    partition.for_each_process([&](ProcessId process) {
        if (!uses_devices(partition, process)) {
            return;
        }
        const Launches launches(partition, process);
        charge_gaps(partition, launches, process);
        const Timeline& first = partition[partition.locations_of(process).first];
        for (const LocationId location : partition.locations_of(process)) {
            Timeline& thread = partition[location];
            charge_host_waits(partition, launches, thread.device.calls);
            if (&thread != &first && !thread.device.calls.empty()) {
                thread.beginning = beginning_at(thread.first_time, launches, first);
            }
        }
    });
}

}  // namespace waitscope::analysis
