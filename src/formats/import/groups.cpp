#include "formats/import/groups.h"

#include <numeric>

#include "base/text.h"
#include "otf2/conventions.h"

namespace waitscope::formats {
namespace {

using otf2::GroupType;
using trace::Paradigm;

void define_all_threads(otf2::ArchiveWriter& writer, Paradigm paradigm,
                        std::span<const uint32_t> threads) {
    std::vector<uint64_t> locations;
    for (uint32_t rank = 0; rank < threads.size(); ++rank) {
        for (uint32_t thread = 0; thread < threads[rank]; ++thread) {
            locations.push_back(raw(otf2::location_of(rank, thread)));
        }
    }
    writer.add_paradigm(paradigm);
    writer.add_group(GroupType::CommLocations, paradigm, locations);
}

}  // namespace

void define_contingents(otf2::ArchiveWriter& writer, std::span<const uint32_t> threads) {
    define_all_threads(writer, Paradigm::Pthread, threads);
    uint64_t first = 0;
    for (const uint32_t count : threads) {
        std::vector<uint64_t> members(count);
        std::iota(members.begin(), members.end(), std::exchange(first, first + count));
        const trace::GroupRef group =
            writer.add_group(GroupType::CommGroup, Paradigm::Pthread, members);
        writer.add_comm("Threads", group, none<trace::GroupRef>, none<trace::CommRef>);
    }
}

void define_mpi_locations(otf2::ArchiveWriter& writer, std::span<const uint32_t> ranks) {
    std::vector<uint64_t> locations;
    for (const uint32_t rank : ranks) {
        locations.push_back(raw(otf2::location_of(rank, 0)));
    }
    writer.add_paradigm(Paradigm::Mpi);
    writer.add_group(GroupType::CommLocations, Paradigm::Mpi, locations);
}

trace::CommRef define_communicator(otf2::ArchiveWriter& writer, const std::string& name,
                                   std::span<const uint64_t> members) {
    const trace::GroupRef group = writer.add_group(GroupType::CommGroup, Paradigm::Mpi, members);
    return writer.add_comm(name, group, none<trace::GroupRef>, none<trace::CommRef>);
}

void define_openmp_locations(otf2::ArchiveWriter& writer, std::span<const uint32_t> threads) {
    define_all_threads(writer, Paradigm::OpenMp, threads);
}

trace::CollectiveOp collective_named(std::string_view function) {
    using enum trace::CollectiveOp;
    constexpr std::pair<std::string_view, trace::CollectiveOp> operations[] = {
        {"bcast", Bcast},
        {"gather", Gather},
        {"gatherv", Gatherv},
        {"scatter", Scatter},
        {"scatterv", Scatterv},
        {"allgather", Allgather},
        {"allgatherv", Allgatherv},
        {"alltoall", Alltoall},
        {"alltoallv", Alltoallv},
        {"alltoallw", Alltoallw},
        {"allreduce", Allreduce},
        {"reduce", Reduce},
        {"reduce_scatter", ReduceScatter},
        {"reduce_scatter_block", ReduceScatterBlock},
        {"scan", Scan},
        {"exscan", Exscan}};
    std::string name = lower_case(function);
    name.erase(0, name.starts_with("mpi_i") ? 5 : 4);
    const auto* found =
        std::ranges::find(operations, name, [](const auto& entry) { return entry.first; });
    return found != std::end(operations) ? found->second : Barrier;
}

}  // namespace waitscope::formats
