#include "archive/live_file.h"

#include <fcntl.h>

#include <system_error>

#include "archive/chunk.h"
#include "record/layout.h"

namespace waitscope::archive {
namespace {

namespace layout = record::layout;

struct TimeSpan {
    template <class Event>
    void on(uint64_t time, const Event& /*event*/) {
        first = first.value_or(time);
        last = time;
    }

    std::optional<uint64_t> first;
    uint64_t last = 0;
};

constexpr const char* in_memory = "it ended with events in memory, since files were not mapped";

std::optional<std::string> loss_of(const layout::LiveHeader& header) {
    if (header.version == 0) {
        return "its live file was not made, or is gone";
    }
    if (header.stop_error == layout::reached_max_size) {
        return "the recording reached its --max-size";
    }
    if (header.stop_error == layout::disk_nearly_full) {
        return "the disk was nearly full";
    }
    if (header.stop_error != 0) {
        return std::generic_category().message(header.stop_error);
    }
    if (header.is_mapped == 0 && header.is_closed == 0) {
        return in_memory;
    }
    return std::nullopt;
}

}  // namespace

EventFileFacts complete_event_file(const Path& events_path, const Path& live_path,
                                   const Parting& parting) {
    const ThreadState state = ThreadState::read(live_path);
    const std::optional<File> live = File::open_if_present(live_path, O_RDONLY);
    const layout::LiveHeader& header = state.header;
    std::optional<File> events(std::in_place, events_path, O_RDWR | O_CREAT);
    EventFileFacts facts;
    facts.loss = loss_of(header);

    uint64_t full_chunks = events->size() / layout::chunk_size;
    size_t live_bytes = header.committed % layout::chunk_size;
    if (header.committed / layout::chunk_size > full_chunks) {
        facts.loss = "its event file is shorter than it was written";
        live_bytes = 0;
    } else if (header.version != 0) {
        full_chunks = header.committed / layout::chunk_size;
    }

    TimeSpan span;
    if (full_chunks > 0) {
        Chunk(events, 0, layout::chunk_size).decode(span);
        Chunk last_full(events, (full_chunks - 1) * layout::chunk_size, layout::chunk_size);
        last_full.decode(span);
        facts.events = last_full.last_event();
    }
    Chunk last(live, layout::live_header_size, live_bytes);
    const uint64_t last_events = last.decode(span);
    if (last.size() < live_bytes && live_bytes > codec::chunk_header_size) {
        facts.loss = "its live file is damaged";
    }
    // ext4 writes a file out as it is closed if it has been cut to nothing, which is slow.
    if (events->size() > 0) {
        events->truncate(full_chunks * layout::chunk_size);
    }
    // The heartbeat has saved a stalled thread, though it may have gone on in its last second.
    const bool is_end_known =
        !facts.loss || (facts.loss == in_memory && header.heartbeat.is_stalled != 0);
    const LastEvents more = !is_end_known || !span.first
                                ? LastEvents{{}, 0, span.last}
                                : last_events_of(state, parting, span.last);
    last.write_as_last(*events, facts.events, last_events, more.bytes, more.count);
    events->close();

    facts.events += last_events + more.count;
    facts.first_time = span.first.value_or(0);
    facts.last_time = more.time;
    facts.blocked_on = state.blocked_on;
    return facts;
}

}  // namespace waitscope::archive
