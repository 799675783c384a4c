#include "launch/environment.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <map>

#include "base/error.h"
#include "record/layout.h"

namespace waitscope::launch {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

using Variables = std::map<std::string, std::string>;

void prepend(Variables& variables, const char* name, const std::string& value) {
    const std::string old = variable(name);
    variables[name] = old.empty() ? value : value + ":" + old;
}

}  // namespace

std::optional<Job> enclosing_job() {
    // The innermost launcher comes first: mpirun may itself run in a Slurm step.
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        const auto size = static_cast<uint32_t>(std::strtoul(variable(name).c_str(), nullptr, 10));
        if (size == 1) {
            break;
        }
        if (size > 1) {
            return Job{fmt::format("{} {} {}.{} {}", variable("PMIX_NAMESPACE"),
                                   variable("OMPI_MCA_orte_precondition_transports"),
                                   variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"), size),
                       size, std::strtoul(variable("OMPI_NUM_APP_CTX").c_str(), nullptr, 10) > 1};
        }
    }
    return std::nullopt;
}

Path find_recorder() {
    const Path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    Path recorder = prefix / "lib/waitscope/libwaitscope-record.so";
    if (!fs::exists(recorder)) {
        throw Error(
            fmt::format("cannot record: {} is missing; was waitscope built without Open MPI?",
                        recorder.string()));
    }
    if (recorder.string().find(':') != std::string::npos) {
        throw Error(fmt::format("cannot record: {} cannot be preloaded from a path with a colon",
                                recorder.string()));
    }
    return recorder;
}

std::vector<std::string> recording_environment(const Path& recorder, const Path& folder,
                                               bool map_files) {
    Variables changed;
    changed[record::layout::folder_variable] = fs::absolute(folder);
    changed[record::layout::mmap_variable] = map_files ? "on" : "off";
    if (recorder.string().find(' ') == std::string::npos) {
        prepend(changed, "LD_PRELOAD", recorder);
    } else {
        // A space ends a name in LD_PRELOAD, but not in the search path.
        prepend(changed, "LD_PRELOAD", recorder.filename());
        prepend(changed, "LD_LIBRARY_PATH", recorder.parent_path());
    }
    // A program built with AddressSanitizer would refuse to start behind a preloaded library.
    prepend(changed, "ASAN_OPTIONS", "verify_asan_link_order=0");

    std::vector<std::string> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!changed.contains(text.substr(0, text.find('=')))) {
            environment.push_back(text);
        }
    }
    for (const auto& [name, value] : changed) {
        environment.push_back(fmt::format("{}={}", name, value));
    }
    return environment;
}

}  // namespace waitscope::launch
