#include "archive/summary_events.h"

#include <algorithm>
#include <numeric>

#include "otf2/event_writer.h"

namespace waitscope::archive {
namespace {

using record::layout::Node;
using record::layout::Sum;

std::vector<Sum> read_sums(const Path& path, size_t nodes) {
    std::vector<Sum> sums(nodes + 1);
    if (const std::optional<File> file = File::open_if_present(path, O_RDONLY)) {
        file->read_at(0, {reinterpret_cast<uint8_t*>(sums.data()), sums.size() * sizeof(Sum)});
    }
    return sums;
}

// The efficiencies are taken between MPI_Init and MPI_Finalize, so all else goes in between.
int place_of(const Journal& journal, const Node& node) {
    const auto region = journal.regions->find(node.region);
    if (region != journal.regions->end() &&
        (region->second.name == "MPI_Init" || region->second.name == "MPI_Init_thread")) {
        return 0;
    }
    return region != journal.regions->end() && region->second.name == "MPI_Finalize" ? 2 : 1;
}

bool is_in_a_team(const Journal& journal, uint32_t thread) {
    return std::any_of(journal.teams.begin(), journal.teams.end(), [&](const auto& team) {
        return !team.second.empty() &&
               std::find(team.second.begin() + 1, team.second.end(), thread) != team.second.end();
    });
}

}  // namespace

void write_summary_events(const Journal& journal, uint32_t thread, const Path& events,
                          EventFileFacts& facts) {
    namespace layout = record::layout;
    const std::vector<Node> nodes = read_nodes(journal, thread);
    const std::vector<Sum> sums =
        read_sums(journal.thread_file(thread, layout::sums_suffix), nodes.size());
    std::vector<uint32_t> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
        return place_of(journal, nodes[a]) < place_of(journal, nodes[b]);
    });

    otf2::EventWriter<> out(events, layout::chunk_size);
    uint64_t time = facts.first_time =
        facts.events > 0 ? facts.first_time : journal.readings.front().ticks;
    if (thread == 0) {
        out.write(time, trace::ProgramBegin{trace::StringRef{0}, {}});
        time += sums.front().ticks;
    } else if (!is_in_a_team(journal, thread)) {
        out.write(time, trace::ThreadBegin{trace::CommRef{layout::threads_comm}, UINT64_MAX});
    }
    for (const uint32_t node : order) {
        if (const auto [ticks, visits] = sums[node + 1]; ticks > 0 || visits > 0) {
            const trace::Attribute calls{trace::attribute_ref::calls,
                                         {trace::ValueType::Uint64, visits}};
            out.write(time, trace::CallingContextEnter{trace::CallingContextRef{node}, 2});
            out.write(time += ticks, trace::CallingContextLeave{trace::CallingContextRef{node}},
                      {&calls, 1});
        }
    }
    if (thread == 0) {
        out.write(time, trace::ProgramEnd{INT64_MAX});
    }
    facts.events = out.close();
    facts.last_time = time;
}

}  // namespace waitscope::archive
