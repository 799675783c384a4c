#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace waitscope::launch {

// Pmi is MPICH's, and also Slurm's with --mpi=pmi2.
enum class Launcher : uint8_t { OpenMpi, Pmi, Slurm };

// A parallel launch, of which this process is one rank.
struct Job {
    std::string id;
    Launcher launcher;
    uint32_t rank;
    uint32_t size;
    bool has_several_programs;
};

// Set if waitscope was started by a launcher, together with others.
std::optional<Job> enclosing_job();

}  // namespace waitscope::launch
