#include "launch/job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "launch/installation.h"

namespace waitscope::launch {
namespace {

struct LauncherVariables {
    Launcher launcher;
    const char* rank;
    const char* size;
};

// The innermost launcher comes first: mpirun may itself run in a Slurm step.
constexpr std::array<LauncherVariables, 3> known_launchers{{
    {Launcher::OpenMpi, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {Launcher::Pmi, "PMI_RANK", "PMI_SIZE"},
    {Launcher::Slurm, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}};

uint32_t number_of(const char* name) {
    return static_cast<uint32_t>(std::strtoul(variable(name).c_str(), nullptr, 10));
}

// After `srun -n 4 --pty bash`, what is typed has the variables of a rank, and no partners. Only an
// interactive shell gives each command a process group.
bool is_typed_in_a_slurm_task() {
    const auto task = static_cast<pid_t>(number_of("SLURM_TASK_PID"));
    return !variable("SLURM_PTY_PORT").empty() && ::getsid(task) == ::getsid(0) &&
           ::getpgid(task) != ::getpgrp();
}

// MPICH's own launcher may run within such a shell.
bool is_of_slurm(Launcher launcher) {
    return launcher == Launcher::Slurm ||
           (launcher == Launcher::Pmi && variable("MPI_LOCALNRANKS").empty());
}

}  // namespace

std::optional<Job> enclosing_job() {
    for (const LauncherVariables& names : known_launchers) {
        const uint32_t size = number_of(names.size);
        if (size == 1 || (is_of_slurm(names.launcher) && is_typed_in_a_slurm_task())) {
            break;
        }
        if (size > 1) {
            return Job{fmt::format("{} {} {}.{} {}", variable("PMIX_NAMESPACE"),
                                   variable("OMPI_MCA_orte_precondition_transports"),
                                   variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"), size),
                       names.launcher, number_of(names.rank), size,
                       number_of("OMPI_NUM_APP_CTX") > 1};
        }
    }
    return std::nullopt;
}

}  // namespace waitscope::launch
