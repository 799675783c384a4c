// Ranks on hosts without names, or that each see one GPU, all know theirs by the same number. But
// no two of them can run NCCL on one device. A rank may still touch another's, as PyTorch does.

#include <fmt/core.h>

#include <map>

#include "formats/import/capture.h"

namespace waitscope::formats {
namespace {

using DeviceKey = std::pair<std::string, uint32_t>;  // Its host and number.

// Without a rank, a process counts by its place among the files.
uint32_t rank_of(const Capture& capture, ProcessNumber process) {
    return capture.processes[process].rank.value_or(raw(process));
}

// A rank's own devices are those on which it does most.
std::map<DeviceKey, std::set<uint32_t>> owners_of_devices(Capture& capture) {
    IdVector<ProcessNumber, Capture::Use> most(capture.processes.size(), Capture::Use::Copies);
    for (const Capture::StreamFacts& stream : capture.streams) {
        most[stream.process] = std::max(most[stream.process], stream.use);
    }
    std::map<DeviceKey, std::set<uint32_t>> owners;
    for (const otf2::StreamId id : capture.streams.ids()) {
        const Capture::StreamFacts& stream = capture.streams[id];
        const Capture::Process& process = capture.processes[stream.process];
        if (process.has_own_devices && stream.use == most[stream.process]) {
            owners[{process.host, capture.devices.stream(id).device.index}].insert(
                rank_of(capture, stream.process));
        }
    }
    return owners;
}

}  // namespace

// A host's ranks are mostly numbered in a row, so a guest is on the device of the owner before it.
void tell_devices_apart(Capture& capture) {
    const std::map<DeviceKey, std::set<uint32_t>> owners = owners_of_devices(capture);
    for (const otf2::StreamId id : capture.streams.ids()) {
        const Capture::Process& process = capture.processes[capture.streams[id].process];
        otf2::DeviceName& device = capture.devices.stream(id).device;
        const auto found = owners.find({process.host, device.index});
        if (found != owners.end() && device.uuid.empty()) {
            const auto next =
                found->second.upper_bound(rank_of(capture, capture.streams[id].process));
            const uint32_t owner = next == found->second.begin() ? *next : *std::prev(next);
            device.uuid = fmt::format("{} of rank {}", device.index, owner);
        }
    }
}

}  // namespace waitscope::formats
