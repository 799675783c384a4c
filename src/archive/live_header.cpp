#include "archive/live_header.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstring>

#include "base/error.h"

namespace waitscope::archive {
namespace {

namespace layout = record::layout;

template <class T>
size_t read_start(const File& file, T& into) {
    return file.read_at(0, {reinterpret_cast<uint8_t*>(&into), sizeof(into)});
}

// The newest nodes are overwritten when a batch of them is full, which may happen during a read.
layout::LiveHeader read_header(const File& file) {
    layout::LiveHeader header{};
    layout::LiveHeader later{};
    read_start(file, later);
    do {
        header = later;
        if (header.is_closed == 0) {
            read_start(file, later);
        }
    } while (header.node_count / layout::live_nodes != later.node_count / layout::live_nodes);
    return header;
}

void add_sighting(const Path& path, ThreadState& state) {
    layout::Sighting sighting{};
    const std::optional<File> file = File::open_if_present(path, O_RDONLY);
    if (file && read_start(*file, sighting) == sizeof(sighting) &&
        sighting.position == state.header.position &&
        sighting.node_count <= std::size(sighting.nodes)) {
        state.sighted_nodes.assign(sighting.nodes, sighting.nodes + sighting.node_count);
        state.blocked_on.assign(sighting.file, ::strnlen(sighting.file, sizeof(sighting.file)));
    }
}

}  // namespace

ThreadState ThreadState::read(const Path& live_file) {
    ThreadState state;
    if (const std::optional<File> file = File::open_if_present(live_file, O_RDONLY)) {
        state.header = read_header(*file);
    }
    if (state.header.version > layout::version) {
        throw Error(fmt::format("{} needs a newer waitscope, or a machine of the other byte order",
                                live_file.string()));
    }
    if (state.is_open() && state.header.heartbeat.is_sighted != 0) {
        add_sighting(Path(live_file).replace_extension(layout::sighting_suffix), state);
    }
    return state;
}

std::vector<layout::Node> read_own_nodes(const layout::LiveHeader& header, const Path& nodes_file) {
    const size_t live_count = header.node_count % layout::live_nodes;
    std::vector<layout::Node> nodes(
        std::min<uint64_t>(header.node_count - live_count, layout::most_nodes));
    const std::span bytes(reinterpret_cast<uint8_t*>(nodes.data()),
                          nodes.size() * sizeof(layout::Node));
    if (!nodes.empty() && File(nodes_file, O_RDONLY).read_at(0, bytes) < bytes.size()) {
        throw Error(fmt::format("{} is shorter than it was written", nodes_file.string()));
    }
    nodes.insert(nodes.end(), header.nodes, header.nodes + live_count);
    for (size_t index = 0; index < nodes.size(); ++index) {
        nodes[index].parent = nodes[index].parent < index ? nodes[index].parent : layout::no_node;
    }
    return nodes;
}

std::vector<layout::Node> read_nodes(const Journal& journal, uint32_t thread) {
    const ThreadState state = ThreadState::read(journal.thread_file(thread, layout::live_suffix));
    std::vector<layout::Node> nodes =
        read_own_nodes(state.header, journal.thread_file(thread, layout::nodes_suffix));
    const size_t own = nodes.size();
    for (layout::Node node : state.sighted_nodes) {
        if (nodes.size() > own) {
            node.parent = static_cast<uint32_t>(nodes.size() - 1);
        } else if (node.parent >= own) {
            node.parent = layout::no_node;
        }
        nodes.push_back(node);
    }
    return nodes;
}

}  // namespace waitscope::archive
