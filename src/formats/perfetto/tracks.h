#pragma once

#include "formats/perfetto/packet_file.h"
#include "formats/replay/scene.h"

namespace waitscope::formats::perfetto {

enum class TrackKind : uint64_t { Process = 1, Device, Calls, Waits, Counter, CriticalPath };

constexpr uint64_t track_id(TrackKind kind, uint64_t owner, uint64_t which = 0) {
    return raw(kind) << 56 | which << 24 | owner;
}

// Describes all tracks but the counters', parents first.
void describe_tracks(const Scene& scene, PacketBuffer& out);

// Returns its id.
uint64_t describe_counter(const Scene& scene, LocationId location, trace::CounterId counter,
                          PacketBuffer& out);

}  // namespace waitscope::formats::perfetto
