#include "world.h"

#include <fmt/core.h>

#include <numeric>

namespace waitscope::bench {

void write_world(otf2::ArchiveWriter& writer, uint32_t ranks,
                 const std::function<uint64_t(uint32_t, const Path&)>& write_rank) {
    using trace::Paradigm;
    const auto host =
        writer.add_node("node", "n1", otf2::Domain::SharedMemory, none<otf2::NodeRef>);
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        const trace::LocationRef location{rank};
        const uint64_t events = write_rank(rank, writer.paths().events(location));
        writer.add_location(location, "Master thread", otf2::LocationType::CpuThread, events,
                            writer.add_process(fmt::format("MPI Rank {}", rank), host));
        writer.write_translation(location, {});
    }
    std::vector<uint64_t> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    writer.add_group(otf2::GroupType::CommLocations, Paradigm::Mpi, members);
    writer.add_comm("MPI_COMM_WORLD",
                    writer.add_group(otf2::GroupType::CommGroup, Paradigm::Mpi, members),
                    none<trace::GroupRef>, none<trace::CommRef>);
    writer.close();
}

}  // namespace waitscope::bench
