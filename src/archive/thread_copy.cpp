#include "archive/thread_copy.h"

#include <fcntl.h>

#include <algorithm>

#include "archive/chunk.h"
#include "codec/encoder.h"

namespace waitscope::archive {
namespace {

namespace layout = record::layout;
using layout::Node;

constexpr int create = O_WRONLY | O_CREAT | O_TRUNC;

template <class T>
std::span<const uint8_t> bytes_of(std::span<const T> items) {
    return {reinterpret_cast<const uint8_t*>(items.data()), items.size_bytes()};
}

// Writes events, nodes and the header as the recorder would have.
class ThreadWriter {
public:
    ThreadWriter(const Journal& journal, uint32_t thread, size_t chunk_size = layout::chunk_size)
        : journal_(journal), thread_(thread), chunk_(chunk_size), encoder_(chunk_) {}

    template <class Event>
    void write(uint64_t time, const Event& event, codec::Attributes attributes = {}) {
        time = std::max(time, encoder_.last_time());
        while (!encoder_.append(time, event, attributes)) {
            if (!events_) {
                events_.emplace(journal_.thread_file(thread_, layout::events_suffix), create);
            }
            events_->write(encoder_.seal());
            encoder_.start_next_chunk();
            chunk_start_ += layout::chunk_size;
        }
    }

    // Its notes on pending operations hold only if `is_complete`.
    void close(const ThreadState& state, bool is_complete, std::span<const Node> nodes) const {
        layout::LiveHeader header = state.header;
        const bool has_pending = is_complete && header.pending_at == header.committed;
        header.version = layout::version;
        header.is_mapped = 1;
        header.is_closed = is_complete ? header.is_closed : 0;
        header.committed = chunk_start_ + encoder_.used();
        header.pending_at = has_pending ? header.committed : 0;
        write_nodes(nodes, header);
        write_sighting(state, header);
        std::vector<uint8_t> bytes(layout::live_header_size);
        std::ranges::copy(bytes_of<layout::LiveHeader>({&header, 1}), bytes.begin());
        bytes.insert(bytes.end(), chunk_.data(), chunk_.data() + encoder_.used());
        File(journal_.thread_file(thread_, layout::live_suffix), create).write(bytes);
    }

private:
    void write_nodes(std::span<const Node> nodes, layout::LiveHeader& header) const {
        const size_t older = nodes.size() - nodes.size() % layout::live_nodes;
        if (older > 0) {
            File(journal_.thread_file(thread_, layout::nodes_suffix), create)
                .write(bytes_of(nodes.first(older)));
        }
        std::ranges::copy(nodes.subspan(older), header.nodes);
        header.node_count = nodes.size();
    }

    void write_sighting(const ThreadState& state, layout::LiveHeader& header) const {
        header.heartbeat.is_sighted = state.sighted_nodes.empty() ? 0 : 1;
        if (!state.sighted_nodes.empty()) {
            layout::Sighting sighting{header.position, {}, state.sighted_nodes.size(), {}};
            state.blocked_on.copy(sighting.file, sizeof(sighting.file));
            std::ranges::copy(state.sighted_nodes, sighting.nodes);
            File(journal_.thread_file(thread_, layout::sighting_suffix), create)
                .write(bytes_of<layout::Sighting>({&sighting, 1}));
        }
    }

    const Journal& journal_;
    uint32_t thread_;
    std::vector<uint8_t> chunk_;
    codec::ChunkEncoder<> encoder_;
    std::optional<File> events_;
    uint64_t chunk_start_ = 0;
};

std::vector<Node> nodes_of(const ThreadSource& source) {
    return read_own_nodes(source.state.header,
                          source.journal.thread_file(source.thread, layout::nodes_suffix));
}

// The outermost first.
std::vector<uint32_t> path_to(uint32_t node, const std::vector<Node>& nodes) {
    std::vector<uint32_t> path;
    for (; node < nodes.size(); node = nodes[node].parent) {
        path.push_back(node);
    }
    std::reverse(path.begin(), path.end());
    return path;
}

void write_beginning(const ThreadSource& source, uint64_t time, ThreadWriter& out) {
    const uint32_t sequence = source.state.header.position.sequence;
    if (source.thread == 0) {
        out.write(time, trace::ProgramBegin{trace::StringRef{0}, {}});
    } else if (sequence != trace::pending::any) {
        out.write(time, trace::ThreadBegin{trace::CommRef{layout::threads_comm}, sequence});
    }
}

void write_enters(Style style, const std::vector<uint32_t>& path, uint64_t time,
                  ThreadWriter& out) {
    if (style == Style::Regions) {
        for (const uint32_t node : path) {
            out.write(time, trace::Enter{trace::RegionRef{node}});
        }
    } else if (!path.empty()) {
        out.write(time, trace::CallingContextEnter{trace::CallingContextRef{path.back()},
                                                   static_cast<uint32_t>(path.size() + 1)});
    }
}

// The thread goes on to its next chunk in the same memory, but has then put this one in its file.
Chunk read_chunk(const ThreadSource& source, uint64_t number) {
    const uint64_t committed = source.state.header.committed;
    const uint64_t start = number * layout::chunk_size;
    const size_t size = std::min<uint64_t>(layout::chunk_size, committed - start);
    const auto open = [&](const char* suffix) {
        return File::open_if_present(source.journal.thread_file(source.thread, suffix), O_RDONLY);
    };
    if (size < layout::chunk_size) {
        Chunk live(open(layout::live_suffix), layout::live_header_size, size);
        const Path path = source.journal.thread_file(source.thread, layout::live_suffix);
        if (ThreadState::read(path).header.committed / layout::chunk_size == number) {
            return live;
        }
    }
    return {open(layout::events_suffix), start, size};
}

uint64_t first_of_last(const ThreadSource& source, uint64_t chunks) {
    const uint64_t all = source.state.header.committed / layout::chunk_size + 1;
    return all - std::min(all, chunks);
}

// Follows the thread up to the stretch, and passes on the events within it.
class Cutter {
public:
    Cutter(const ThreadSource& source, const Stretch& stretch, const std::vector<Node>& nodes,
           ThreadWriter& out)
        : source_(source), stretch_(stretch), nodes_(nodes), out_(out) {}

    void on_attributes(std::span<const trace::Attribute> attributes) { attributes_ = attributes; }

    template <class Event>
    void on(uint64_t time, const Event& event) {
        const codec::Attributes attributes = std::exchange(attributes_, {});
        if (time > stretch_.to) {
            has_cut_ = true;
        } else if (time < stretch_.from) {
            follow(event);
        } else if constexpr (!std::is_same_v<Event, trace::UnknownEvent>) {
            begin();
            out_.write(time, event, attributes);
        }
    }

    // A thread that has no event in the stretch has been in one place for all of it.
    void begin() {
        if (!std::exchange(has_begun_, true) && has_followed_) {
            write_beginning(source_, stretch_.from, out_);
            write_enters(source_.journal.style, path_to(node_, nodes_), stretch_.from, out_);
        }
    }

    bool has_cut() const { return has_cut_; }

private:
    template <class Event>
    void follow(const Event& event) {
        has_followed_ = true;
        if constexpr (requires { trace::CallingContextRef{event.context}; }) {
            node_ = raw(event.context);
        } else if constexpr (std::is_same_v<Event, trace::Enter> ||
                             std::is_same_v<Event, trace::Leave>) {
            node_ = raw(event.region);
        }
        if constexpr (std::is_same_v<Event, trace::CallingContextLeave> ||
                      std::is_same_v<Event, trace::Leave>) {
            node_ = node_ < nodes_.size() ? nodes_[node_].parent : layout::no_node;
        }
    }

    const ThreadSource& source_;
    const Stretch& stretch_;
    const std::vector<Node>& nodes_;
    ThreadWriter& out_;
    codec::Attributes attributes_;
    uint32_t node_ = layout::no_node;
    bool has_followed_ = false;
    bool has_begun_ = false;
    bool has_cut_ = false;
};

struct FirstTime {
    template <class Event>
    void on(uint64_t its_time, const Event& /*event*/) {
        time = time == 0 ? its_time : time;
    }

    uint64_t time = 0;
};

ThreadState state_at(uint64_t time, ThreadState state) {
    layout::Position& position = state.header.position;
    if (std::max({position.since, position.progressed_at, position.polled_at}) > time) {
        state.sighted_nodes.clear();
    }
    position.since = std::min(position.since, time);
    position.progressed_at = std::min(position.progressed_at, time);
    position.polled_at = std::min(position.polled_at, time);
    state.header.heartbeat.ticks = time;
    return state;
}

}  // namespace

// Naming nodes takes long, so the copy has only those on the stack.
void copy_position(const ThreadSource& source, const Journal& copy) {
    constexpr size_t room_for_events = 1024;
    ThreadState state = source.state;
    const layout::Position& position = state.header.position;
    const bool is_sighted = !state.sighted_nodes.empty();
    const std::vector<Node> all = state.is_open() ? nodes_of(source) : std::vector<Node>();
    std::vector<Node> stack;
    std::vector<uint32_t> path;
    for (const uint32_t node :
         path_to(is_sighted ? state.sighted_nodes[0].parent : position.node, all)) {
        stack.push_back(all[node]);
        stack.back().parent = path.empty() ? layout::no_node : path.back();
        path.push_back(static_cast<uint32_t>(path.size()));
    }
    if (is_sighted) {
        state.sighted_nodes[0].parent = path.empty() ? layout::no_node : path.back();
    }
    ThreadWriter out(copy, source.thread, room_for_events);
    if (state.header.version != 0) {
        const uint64_t time = std::max(position.since, position.progressed_at);
        write_beginning(source, source.thread == 0 ? source.journal.readings.front().ticks : time,
                        out);
        write_enters(copy.style, path, time, out);
        if (source.thread == 0 && !state.is_open() && state.header.stop_error == 0) {
            out.write(time, trace::ProgramEnd{INT64_MAX});
        }
    }
    out.close(state, true, stack);
}

void copy_events(const ThreadSource& source, const Stretch& stretch, const Journal& copy) {
    const std::vector<Node> nodes = nodes_of(source);
    ThreadWriter out(copy, source.thread);
    Cutter cutter(source, stretch, nodes, out);
    const uint64_t last = source.state.header.committed / layout::chunk_size;
    for (uint64_t number = first_of_last(source, stretch.most_chunks);
         number <= last && !cutter.has_cut(); ++number) {
        read_chunk(source, number).decode(cutter);
    }
    if (source.state.is_open()) {
        cutter.begin();
    }
    out.close(state_at(stretch.to, source.state), !cutter.has_cut(), nodes);
}

uint64_t start_of_last_chunks(const ThreadSource& source, uint64_t chunks) {
    FirstTime first;
    if (const uint64_t number = first_of_last(source, chunks); number > 0) {
        read_chunk(source, number).decode(first);
    }
    return first.time;
}

}  // namespace waitscope::archive
