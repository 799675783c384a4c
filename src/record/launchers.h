#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

// What the recorder and the `waitscope` command both know about launchers of parallel jobs.
namespace waitscope::record {

// Pmi is MPICH's, and also Slurm's with --mpi=pmi2. Pals is HPE Cray's. Pmix is any other with a
// PMIx server, like prterun.
enum class Launcher : uint8_t { OpenMpi, Pmi, Pals, Pmix, Slurm };

struct LauncherVariables {
    Launcher launcher;
    const char* rank;
    const char* size;  // Empty if the launcher does not tell it.
};

// The innermost launcher comes first: mpirun may itself run in a Slurm step.
inline constexpr LauncherVariables launcher_variables[] = {
    {Launcher::OpenMpi, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {Launcher::Pmi, "PMI_RANK", "PMI_SIZE"},
    {Launcher::Pals, "PALS_RANKID", ""},
    {Launcher::Pmix, "PMIX_RANK", ""},
    {Launcher::Slurm, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

template <size_t Count>
constexpr bool is_named_as_one_of(std::string_view program,
                                  const std::string_view (&names)[Count]) {
    const std::string_view stem(program.data(), std::min(program.find('.'), program.size()));
    return std::find(names, names + Count, stem) != names + Count;
}

// These take a file's name without its folder. An ending, as in mpirun.mpich, does not matter.
constexpr bool starts_jobs(std::string_view program) {
    constexpr std::string_view names[] = {"mpirun", "mpiexec", "orterun", "prterun",
                                          "prun",   "srun",    "aprun",   "jsrun"};
    return is_named_as_one_of(program, names);
}

// These have threads too, but are not what the user wants to see.
constexpr bool is_part_of_a_launcher(std::string_view program) {
    constexpr std::string_view helpers[] = {"orted",           "prted", "prte",
                                            "slurmstepd",      "palsd", "hydra_bstrap_proxy",
                                            "hydra_pmi_proxy", "ssh",   "waitscope"};
    return starts_jobs(program) || is_named_as_one_of(program, helpers);
}

}  // namespace waitscope::record
