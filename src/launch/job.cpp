#include "launch/job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "launch/installation.h"

namespace waitscope::launch {
namespace {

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

// Slurm's own PMIx server adds nothing to what Slurm's variables say.
bool has_started_this_process(const ::waitscope::record::LauncherVariables& names) {
    if (*names.size != '\0') {
        return number_of(names.size) > 0;
    }
    return !variable(names.rank).empty() &&
           (names.launcher != Launcher::Pmix || !variable("PMIX_NAMESPACE").starts_with("slurm."));
}

}  // namespace

std::optional<Job> enclosing_job() {
    for (const auto& names : ::waitscope::record::launcher_variables) {
        if (!has_started_this_process(names)) {
            continue;
        }
        const uint32_t size = number_of(names.size);
        if (size == 1 || (is_of_slurm(names.launcher) && is_typed_in_a_slurm_task())) {
            break;
        }
        return Job{
            fmt::format("{}{} {} {}.{} {}", variable("PMIX_NAMESPACE"), variable("PALS_APID"),
                        variable("OMPI_MCA_orte_precondition_transports"), variable("SLURM_JOB_ID"),
                        variable("SLURM_STEP_ID"), size),
            names.launcher, number_of(names.rank), size > 0 ? std::optional(size) : std::nullopt,
            number_of("OMPI_NUM_APP_CTX") > 1};
    }
    return std::nullopt;
}

}  // namespace waitscope::launch
