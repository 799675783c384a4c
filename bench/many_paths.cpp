#include <fmt/core.h>

#include "otf2/event_writer.h"
#include "workloads.h"
#include "world.h"

namespace waitscope::bench {
namespace {

using namespace trace;

constexpr uint32_t barrier_ranks = 5;  // Four of them wait in each step.
constexpr uint64_t step_time = 12'000;

struct PathRegions {
    PathRegions(otf2::ArchiveWriter& writer, uint32_t count) {
        main = writer.add_region({"main", "paths.c"}, "main");
        barrier = writer.add_region({"MPI_Barrier", "MPI", 0, RegionRole::Barrier, Paradigm::Mpi},
                                    "MPI_Barrier");
        while (functions.size() < count) {
            const std::string name = fmt::format("function_{}", functions.size());
            functions.push_back(writer.add_region({name, "paths.c"}, name));
        }
    }

    RegionRef main;
    RegionRef barrier;
    std::vector<RegionRef> functions;
};

uint64_t write_rank(const Path& file, const PathRegions& regions, uint32_t rank, uint64_t steps) {
    otf2::EventWriter<> out(file, otf2::ArchiveWriter::event_chunk_size);
    out.write(0, Enter{regions.main});
    for (uint64_t step = 0; step < steps; ++step) {
        const RegionRef function = regions.functions[step % regions.functions.size()];
        const uint64_t arrival = step * step_time + work_time(rank, step, 0);
        const uint64_t end = (step + 1) * step_time;
        out.write(step * step_time, Enter{function});
        out.write(arrival, Enter{regions.barrier});
        out.write(arrival, MpiCollectiveBegin{});
        out.write(end, MpiCollectiveEnd{CollectiveOp::Barrier, world, no_root, 0, 0});
        out.write(end, Leave{regions.barrier});
        out.write(end, Leave{function});
    }
    out.write(steps * step_time, Leave{regions.main});
    return out.close();
}

}  // namespace

void write_many_paths(const Path& directory, uint32_t call_paths, uint64_t waits) {
    const uint64_t steps = waits / (barrier_ranks - 1);
    otf2::ArchiveWriter writer(directory, barrier_ranks);
    writer.set_clock({1'000'000'000, 0, steps * step_time});
    const PathRegions regions(writer, call_paths / 2);
    write_world(writer, barrier_ranks, [&](uint32_t rank, const Path& file) {
        return write_rank(file, regions, rank, steps);
    });
}

}  // namespace waitscope::bench
