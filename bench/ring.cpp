#include <fmt/core.h>

#include <algorithm>

#include "otf2/event_writer.h"
#include "workloads.h"
#include "world.h"

namespace waitscope::bench {
namespace {

using namespace trace;

constexpr uint32_t phases = 3;
constexpr uint32_t kernels_per_phase = 4;
constexpr uint64_t gap = 50;  // Nanoseconds between two events that do no work.
constexpr uint64_t latency = 1500;
constexpr uint64_t start_of_steps = 1'000'000;

// Two for each kernel and phase, and the Irecv and Isend calls, go before the Waitall.
uint64_t time_to_waitall(uint32_t rank, uint64_t step) {
    uint64_t time = gap * (phases * (2 + kernels_per_phase) + 8);
    for (uint32_t kernel = 0; kernel < phases * kernels_per_phase; ++kernel) {
        time += work_time(rank, step, kernel);
    }
    return time;
}

bool reduces(uint64_t step) {
    return step % 10 == 9;
}

// When each rank leaves the Waitall of each step, and when all leave its Allreduce.
struct Schedule {
    Schedule(uint32_t ranks, uint64_t steps) : exchanged(ranks), reduced(steps) {
        std::vector<uint64_t> now(ranks, start_of_steps);
        std::vector<uint64_t> ready(ranks);
        for (uint64_t step = 0; step < steps; ++step) {
            for (uint32_t rank = 0; rank < ranks; ++rank) {
                ready[rank] = now[rank] + time_to_waitall(rank, step);
            }
            for (uint32_t rank = 0; rank < ranks; ++rank) {
                now[rank] = latency + std::max({ready[rank], ready[(rank + 1) % ranks],
                                                ready[(rank + ranks - 1) % ranks]});
                exchanged[rank].push_back(now[rank]);
            }
            if (reduces(step)) {
                reduced[step] = *std::max_element(now.begin(), now.end()) + latency;
                std::fill(now.begin(), now.end(), reduced[step]);
            }
        }
        end = *std::max_element(now.begin(), now.end()) + latency;
    }

    std::vector<std::vector<uint64_t>> exchanged;
    std::vector<uint64_t> reduced;
    uint64_t end;
};

struct Regions {
    explicit Regions(otf2::ArchiveWriter& writer) {
        const auto user = [&](const std::string& name) {
            return writer.add_region({name, "ring.c"}, name);
        };
        const auto mpi = [&](const std::string& name, RegionRole role) {
            return writer.add_region({name, "MPI", 0, role, Paradigm::Mpi}, name);
        };
        main = user("main");
        for (uint32_t index = 0; index < phases; ++index) {
            phase.push_back(user(fmt::format("phase_{}", index)));
        }
        for (uint32_t index = 0; index < phases * kernels_per_phase; ++index) {
            kernel.push_back(user(fmt::format("kernel_{}", index)));
        }
        init = mpi("MPI_Init", RegionRole::Function);
        finalize = mpi("MPI_Finalize", RegionRole::Function);
        irecv = mpi("MPI_Irecv", RegionRole::PointToPoint);
        isend = mpi("MPI_Isend", RegionRole::PointToPoint);
        waitall = mpi("MPI_Waitall", RegionRole::Function);
        allreduce = mpi("MPI_Allreduce", RegionRole::AllToAll);
    }

    RegionRef main, init, finalize, irecv, isend, waitall, allreduce;
    std::vector<RegionRef> phase;
    std::vector<RegionRef> kernel;
};

class RankWriter {
public:
    RankWriter(const Path& file, const Regions& regions, const Schedule& schedule, uint32_t rank)
        : out_(file, otf2::ArchiveWriter::event_chunk_size),
          regions_(regions),
          schedule_(schedule),
          rank_(rank),
          ranks_(static_cast<uint32_t>(schedule.exchanged.size())) {}

    uint64_t write() {
        out_.write(0, Enter{regions_.main});
        out_.write(0, Enter{regions_.init});
        out_.write(now_, Leave{regions_.init});
        for (uint64_t step = 0; step < schedule_.reduced.size(); ++step) {
            compute(step);
            exchange(step);
            if (reduces(step)) {
                reduce(step);
            }
        }
        out_.write(now_ + gap, Enter{regions_.finalize});
        out_.write(schedule_.end, Leave{regions_.finalize});
        out_.write(schedule_.end, Leave{regions_.main});
        return out_.close();
    }

private:
    void compute(uint64_t step) {
        for (uint32_t phase = 0; phase < phases; ++phase) {
            out_.write(now_ += gap, Enter{regions_.phase[phase]});
            for (uint32_t index = 0; index < kernels_per_phase; ++index) {
                const uint32_t kernel = phase * kernels_per_phase + index;
                out_.write(now_ += gap, Enter{regions_.kernel[kernel]});
                out_.write(now_ += work_time(rank_, step, kernel), Leave{regions_.kernel[kernel]});
            }
            out_.write(now_ += gap, Leave{regions_.phase[phase]});
        }
    }

    // Tag 0 goes to the right, and tag 1 to the left.
    void exchange(uint64_t step) {
        constexpr uint64_t bytes = 4096;
        const uint32_t neighbours[] = {(rank_ + 1) % ranks_, (rank_ + ranks_ - 1) % ranks_};
        const uint64_t request = 4 * step;
        for (uint32_t tag = 0; tag < 2; ++tag) {
            out_.write(now_ += gap, Enter{regions_.irecv});
            out_.write(now_ + 1, MpiIrecvRequest{request + tag});
            out_.write(now_ += gap, Leave{regions_.irecv});
        }
        for (uint32_t tag = 0; tag < 2; ++tag) {
            out_.write(now_ += gap, Enter{regions_.isend});
            out_.write(now_ + 1, MpiIsend{neighbours[tag], world, tag, bytes, request + 2 + tag});
            out_.write(now_ += gap, Leave{regions_.isend});
        }
        out_.write(now_ + 1, Enter{regions_.waitall});
        now_ = schedule_.exchanged[rank_][step];
        for (uint32_t tag = 0; tag < 2; ++tag) {
            out_.write(now_ - 4 + tag,
                       MpiIrecv{neighbours[1 - tag], world, tag, bytes, request + tag});
        }
        for (uint32_t tag = 0; tag < 2; ++tag) {
            out_.write(now_ - 2 + tag, MpiIsendComplete{request + 2 + tag});
        }
        out_.write(now_, Leave{regions_.waitall});
    }

    void reduce(uint64_t step) {
        const uint64_t bytes = uint64_t{8} * ranks_;
        out_.write(now_ + gap, Enter{regions_.allreduce});
        out_.write(now_ + gap, MpiCollectiveBegin{});
        now_ = schedule_.reduced[step];
        out_.write(now_ - 1,
                   MpiCollectiveEnd{CollectiveOp::Allreduce, world, no_root, bytes, bytes});
        out_.write(now_, Leave{regions_.allreduce});
    }

    otf2::EventWriter<> out_;
    const Regions& regions_;
    const Schedule& schedule_;
    const uint32_t rank_;
    const uint32_t ranks_;
    uint64_t now_ = start_of_steps;
};

}  // namespace

void write_ring(const Path& directory, uint32_t ranks, uint64_t events) {
    constexpr double events_per_step = 48.4;
    const auto steps = static_cast<uint64_t>(static_cast<double>(events) / events_per_step / ranks);
    const Schedule schedule(ranks, steps + 1);

    otf2::ArchiveWriter writer(directory, ranks);
    writer.set_clock({1'000'000'000, 0, schedule.end});
    const Regions regions(writer);
    write_world(writer, ranks, [&](uint32_t rank, const Path& file) {
        return RankWriter(file, regions, schedule, rank).write();
    });
}

}  // namespace waitscope::bench
