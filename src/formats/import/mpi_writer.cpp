#include "formats/import/mpi_writer.h"

#include <fmt/core.h>

#include "base/error.h"
#include "formats/import/groups.h"

namespace waitscope::formats {

MpiWriter::MpiWriter(Capture& capture, std::span<const ProcessNumber> order,
                     otf2::ArchiveWriter& writer)
    : records_(capture.mpi) {
    std::vector<uint32_t> ranks;
    std::map<uint32_t, uint64_t> places;  // By the ranks of the run.
    for (uint32_t rank = 0; rank < order.size(); ++rank) {
        const Capture::Process& process = capture.processes[order[rank]];
        if (!process.uses_mpi || !process.rank) {
            continue;
        }
        if (!places.try_emplace(*process.rank, ranks.size()).second) {
            throw Error(fmt::format("two processes are MPI's rank {}; give the files of one run",
                                    *process.rank));
        }
        ranks.push_back(rank);
    }
    if (!ranks.empty()) {
        define_mpi_locations(writer, ranks);
    }
    size_t missing = 0;
    for (const MpiRecords::Communicator& comm : records_.communicators) {
        std::vector<uint64_t> members;
        for (const auto& [own_rank, world_rank] : comm.world_ranks) {
            if (const auto place = places.find(world_rank);
                place != places.end() && own_rank < comm.size) {
                members.push_back(place->second);
            }
        }
        const bool is_whole = members.size() == comm.size && !members.empty();
        refs_.push_back(is_whole ? define_communicator(writer, comm.name, members)
                                 : none<trace::CommRef>);
        missing = std::max(missing, comm.size - members.size());
    }
    capture.problems.add(trace::ProblemKind::MissingLocation,
                         "MPI's waits can be found only with the files of all ranks", missing);
}

}  // namespace waitscope::formats
