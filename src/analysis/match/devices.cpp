#include "analysis/match/devices.h"

#include <map>

#include "analysis/patterns/devices.h"

namespace waitscope::analysis {
namespace {

void charge_gaps(Partition& partition, const Launches& launches) {
    std::map<trace::DeviceId, std::optional<Ticks>> free_from;
    for (DeviceWork* work : launches.by_start()) {
        std::optional<Ticks>& device =
            free_from[partition.definitions().locations[work->place.location].device];
        charge_gap(partition, launches, *work, device);
        device = std::max(device.value_or(work->end), work->end);
    }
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
        charge_gaps(partition, launches);
        for (const LocationId thread : partition.locations_of(process)) {
            charge_host_waits(partition, launches, partition[thread].device.calls);
        }
    });
}

}  // namespace waitscope::analysis
