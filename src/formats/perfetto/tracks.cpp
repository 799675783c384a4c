// Real pids may repeat from host to host, so ours are made up. Older viewers order processes by pid
// or by name, so both follow the ranks.

#include "formats/perfetto/tracks.h"

#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>
#include <set>

#include "base/text.h"
#include "formats/perfetto/fields.h"

namespace waitscope::formats::perfetto {
namespace {

using protozero::pbf_writer;

template <class Describe>
void describe(PacketBuffer& out, uint64_t id, Describe&& add_fields) {
    std::string bytes;
    pbf_writer fields(bytes);
    {
        pbf_writer descriptor(fields, packet::track_descriptor);
        descriptor.add_uint64(track::uuid, id);
        add_fields(descriptor);
    }
    out.add(bytes);
}

void describe_plain(PacketBuffer& out, uint64_t id, uint64_t parent, const std::string& name) {
    describe(out, id, [&](pbf_writer& descriptor) {
        descriptor.add_string(track::name, valid_utf8(name));
        if (parent != 0) {
            descriptor.add_uint64(track::parent_uuid, parent);
        }
    });
}

std::string padded(size_t number, size_t count) {
    return fmt::format("{:0{}}", number, std::to_string(count - 1).size());
}

void describe_process(const Scene& scene, trace::ProcessId id, PacketBuffer& out) {
    const trace::Definitions& definitions = scene.definitions();
    describe(out, track_id(TrackKind::Process, raw(id)), [&](pbf_writer& descriptor) {
        pbf_writer process(descriptor, track::process);
        process.add_uint32(track::pid, raw(id) + 1);
        process.add_string(track::process_name,
                           "rank " + padded(raw(id), definitions.processes.size()));
        process.add_string(track::process_labels, valid_utf8(definitions.processes[id].host));
    });
}

void describe_thread(const Scene& scene, LocationId id, PacketBuffer& out) {
    const trace::Definitions& definitions = scene.definitions();
    const trace::Location& location = definitions.locations[id];
    const size_t tid =
        location.thread == 0 ? raw(location.process) : definitions.processes.size() + raw(id);
    describe(out, track_id(TrackKind::Calls, raw(id)), [&](pbf_writer& descriptor) {
        pbf_writer thread(descriptor, track::thread);
        thread.add_uint32(track::pid, raw(location.process) + 1);
        thread.add_uint64(track::tid, tid + 1);
        thread.add_string(track::thread_name, valid_utf8(location.name));
    });
}

// Siblings of one name would be merged.
void describe_locations(const Scene& scene, trace::ProcessId process, PacketBuffer& out) {
    const trace::Definitions& definitions = scene.definitions();
    std::set<trace::DeviceId> devices;
    std::set<std::string> names;
    for (const LocationId id : definitions.processes[process].locations) {
        const trace::Location& location = definitions.locations[id];
        const std::string name = names.insert(location.name).second
                                     ? location.name
                                     : fmt::format("{} ({})", location.name, location.thread);
        uint64_t parent = track_id(TrackKind::Process, raw(process));
        if (location.kind == trace::LocationKind::Stream) {
            const uint64_t device = track_id(TrackKind::Device, raw(process), raw(location.device));
            if (devices.insert(location.device).second) {
                describe_plain(out, device, parent, definitions.devices[location.device].title());
            }
            describe_plain(out, track_id(TrackKind::Calls, raw(id)), parent = device, name);
        } else if (location.kind == trace::LocationKind::Thread) {
            describe_thread(scene, id, out);
            parent = track_id(TrackKind::Calls, raw(id));
        }
        if (!scene.waits(id).empty()) {
            describe_plain(out, track_id(TrackKind::Waits, raw(id)), parent, "waits of " + name);
        }
    }
}

}  // namespace

void describe_tracks(const Scene& scene, PacketBuffer& out) {
    describe_plain(out, track_id(TrackKind::CriticalPath, 0), 0, "critical path");
    for (const trace::ProcessId process : scene.definitions().processes.ids()) {
        if (scene.cut().has(process)) {
            describe_process(scene, process, out);
            describe_locations(scene, process, out);
        }
    }
}

uint64_t describe_counter(const Scene& scene, LocationId id, trace::CounterId counter_id,
                          PacketBuffer& out) {
    const trace::Location& location = scene.definitions().locations[id];
    const trace::Counter& counter = scene.definitions().counters[counter_id];
    const uint64_t own = track_id(TrackKind::Counter, raw(id), raw(counter_id));
    const bool is_of_a_later_thread =
        location.thread > 0 && location.kind != trace::LocationKind::Metric;
    describe(out, own, [&](pbf_writer& descriptor) {
        descriptor.add_string(
            track::name,
            valid_utf8(is_of_a_later_thread ? fmt::format("{} of {}", counter.name, location.name)
                                            : counter.name));
        descriptor.add_uint64(track::parent_uuid,
                              track_id(TrackKind::Process, raw(location.process)));
        pbf_writer(descriptor, track::counter)
            .add_string(track::unit_name, valid_utf8(counter.unit));
    });
    return own;
}

}  // namespace waitscope::formats::perfetto
