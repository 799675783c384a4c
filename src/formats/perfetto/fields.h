#pragma once

#include <cstdint>

// The numbers of the fields that we write, by their messages in Perfetto's protos.
namespace waitscope::formats::perfetto {

inline constexpr uint32_t trace_packet = 1;

namespace packet {
enum : uint32_t {
    clock_snapshot = 6,
    timestamp = 8,
    sequence_id = 10,
    track_event = 11,
    interned_data = 12,
    sequence_flags = 13,
    compressed_packets = 50,
    defaults = 59,
    track_descriptor = 60
};
enum Flag : uint32_t { state_cleared = 1, needs_state = 2 };
}  // namespace packet

namespace defaults {
enum : uint32_t { track_event = 11, track_uuid = 11, clock_id = 58 };
}

namespace snapshot {
enum : uint32_t { clocks = 1, clock_id = 1, timestamp = 2, is_incremental = 3 };
enum Clock : uint32_t { boot_time = 6, of_sequence = 64 };
}  // namespace snapshot

namespace track {
enum : uint32_t { uuid = 1, name = 2, process = 3, thread = 4, parent_uuid = 5, counter = 8 };
enum : uint32_t {
    pid = 1,
    tid = 2,
    thread_name = 5,
    process_name = 6,
    process_labels = 8,
    unit_name = 6
};
}  // namespace track

namespace event {
enum : uint32_t {
    annotations = 4,
    type = 9,
    name_iid = 10,
    track_uuid = 11,
    categories = 22,
    double_counter_value = 44,
    flow_ids = 47,
    terminating_flow_ids = 48
};
enum Type : uint32_t { begin = 1, end = 2, instant = 3, counter = 4 };
}  // namespace event

namespace annotation {
enum : uint32_t { name_iid = 1, uint_value = 3, string_iid = 17 };
}

namespace interned {
enum Table : uint32_t { event_names = 2, annotation_names = 3, annotation_strings = 29 };
enum : uint32_t { iid = 1, text = 2 };
}  // namespace interned

}  // namespace waitscope::formats::perfetto
