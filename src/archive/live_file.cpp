#include "archive/live_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "codec/decoder.h"
#include "codec/encoder.h"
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

class Chunk {
public:
    Chunk(const std::optional<File>& file, uint64_t offset, size_t size)
        : bytes_(size + codec::chunk_header_size + codec::read_padding) {
        size_ = file ? file->read_at(offset, std::span(bytes_).first(size)) : 0;
    }

    size_t size() const { return size_; }

    uint64_t last_event() const {
        return codec::ByteReader<std::endian::native>{bytes_.data() + 10}.full<uint64_t>();
    }

    // Returns the number of whole events, and drops what follows them.
    uint64_t decode(TimeSpan& span) {
        const codec::Translation unchanged;
        codec::EventDecoder decoder(unchanged);
        const codec::ChunkEnd end = decoder.decode(std::span(bytes_).first(size_), span);
        if (end == codec::ChunkEnd::Truncated || end == codec::ChunkEnd::Corrupt) {
            size_ = decoder.offset();
        }
        return decoder.events();
    }

    // Writes the chunk as a file's last, with `more` encoded events after its own. Those get a
    // chunk to themselves if they do not fit.
    void write_as_last(const File& file, uint64_t events_before, uint64_t events,
                       std::span<const uint8_t> more, uint64_t more_events) {
        using Writer = codec::ByteWriter<std::endian::native>;
        constexpr size_t end_marker_size = 2;
        bytes_.resize(std::max(size_, codec::chunk_header_size));
        if (bytes_.size() + more.size() + end_marker_size > layout::chunk_size) {
            Writer{bytes_.data()}.chunk_header(events_before + 1, events_before + events);
            bytes_.resize(layout::chunk_size, codec::marker::end_of_chunk);
            file.write(bytes_);
            events_before += std::exchange(events, 0);
            bytes_.resize(codec::chunk_header_size);
        }
        Writer{bytes_.data()}.chunk_header(events_before + 1, events_before + events + more_events);
        bytes_.insert(bytes_.end(), more.begin(), more.end());
        bytes_.insert(bytes_.end(), {codec::marker::end_of_file, codec::marker::end_of_buffer});
        file.write(bytes_);
    }

private:
    std::vector<uint8_t> bytes_;
    size_t size_;
};

layout::LiveHeader read_header(const std::optional<File>& live, const Path& path) {
    layout::LiveHeader header{};
    if (live) {
        live->read_at(0, {reinterpret_cast<uint8_t*>(&header), sizeof(header)});
    }
    if (header.version > layout::version) {
        throw Error(fmt::format("{} needs a newer waitscope, or a machine of the other byte order",
                                path.string()));
    }
    return header;
}

std::span<const layout::Pending> pending_in(const layout::LiveHeader& header) {
    const bool is_current = header.pending_at == header.committed && header.stop_error == 0;
    return {header.pending,
            is_current ? std::min<size_t>(header.pending_count, layout::most_pending) : 0};
}

// As events, without a chunk's header.
std::vector<uint8_t> encode(std::span<const layout::Pending> operations, uint64_t time) {
    using trace::ValueType;
    std::vector<uint8_t> chunk(1024 + 64 * operations.size());
    codec::ChunkEncoder<> encoder(chunk);
    for (const layout::Pending& pending : operations) {
        const trace::Attribute attributes[] = {
            {trace::attribute_ref::comm, {ValueType::Comm, pending.comm}},
            {trace::attribute_ref::peer, {ValueType::Uint32, pending.peer}},
            {trace::attribute_ref::tag, {ValueType::Uint32, pending.tag}}};
        encoder.append(time,
                       trace::ParameterUnsignedInt{trace::parameter_ref::pending,
                                                   static_cast<uint64_t>(pending.kind)},
                       attributes);
    }
    return {chunk.data() + codec::chunk_header_size, chunk.data() + encoder.used()};
}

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
        return "it ended with events in memory, since files were not mapped";
    }
    return std::nullopt;
}

}  // namespace

EventFileFacts complete_event_file(const Path& events_path, const Path& live_path) {
    const std::optional<File> live = File::open_if_present(live_path, O_RDONLY);
    const layout::LiveHeader header = read_header(live, live_path);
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
    events->truncate(full_chunks * layout::chunk_size);
    const auto pending =
        pending_in(header).first(facts.loss || !span.first ? 0 : pending_in(header).size());
    last.write_as_last(*events, facts.events, last_events, encode(pending, span.last),
                       pending.size());
    events->close();

    facts.events += last_events + pending.size();
    facts.first_time = span.first.value_or(0);
    facts.last_time = span.last;
    return facts;
}

std::vector<layout::Node> read_nodes(const Journal& journal, uint32_t thread) {
    const Path nodes_path = journal.thread_file(thread, layout::nodes_suffix);
    const Path live_path = journal.thread_file(thread, layout::live_suffix);
    const layout::LiveHeader header =
        read_header(File::open_if_present(live_path, O_RDONLY), live_path);
    const size_t live_count = header.node_count % layout::live_nodes;
    std::vector<layout::Node> nodes(
        std::min<uint64_t>(header.node_count - live_count, layout::most_nodes));
    const std::span bytes(reinterpret_cast<uint8_t*>(nodes.data()),
                          nodes.size() * sizeof(layout::Node));
    if (!nodes.empty() && File(nodes_path, O_RDONLY).read_at(0, bytes) < bytes.size()) {
        throw Error(fmt::format("{} is shorter than it was written", nodes_path.string()));
    }
    nodes.insert(nodes.end(), header.nodes, header.nodes + live_count);
    for (size_t index = 0; index < nodes.size(); ++index) {
        nodes[index].parent = nodes[index].parent < index ? nodes[index].parent : layout::no_node;
    }
    return nodes;
}

}  // namespace waitscope::archive
