#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "doctor/probe.h"
#include "launch/features.h"
#include "launch/mpi_library.h"
#include "record/filter_module.h"

namespace waitscope::doctor {
namespace {

// MPI answers this before it is started. Its first words are like "MPICH Version:\t4.0.2".
std::string version_of(const launch::MpiFamily& family) {
    std::string text(16384, '\0');
    int length = 0;
    auto* ask = function_in<int(char*, int*)>(family.load_library(), "MPI_Get_library_version");
    if (ask == nullptr || ask(text.data(), &length) != 0) {
        return "";
    }
    text.resize(text.find_first_of(std::string_view(",\n\0", 3)));
    std::replace(text.begin(), text.end(), '\t', ' ');
    return text;
}

// The module of an MPI leaves loading that to its caller.
std::optional<std::string> fault_of_module(const Path& module,
                                           const launch::MpiFamily* family = nullptr) {
    const std::optional<std::string> answer = probe([&] {
        if (family != nullptr) {
            family->load_library();
        }
        return ::dlopen(module.c_str(), RTLD_LAZY) != nullptr ? "loads" : ::dlerror();
    });
    if (answer == "loads") {
        return std::nullopt;
    }
    return fmt::format("a part of waitscope does not load ({}); install it again",
                       answer.value_or(module.string()));
}

Item examine_family(const launch::MpiFamily& family) {
    const std::optional<std::string> version = probe([&] { return version_of(family); });
    if (!version) {
        return {State::Absent,
                fmt::format("{} is not found. If the machine has it, load its module or add the "
                            "folder of {} to LD_LIBRARY_PATH.",
                            family.title, family.libraries.front())};
    }
    if (!family.is_built()) {
        return {State::Lacking,
                fmt::format("{} is here, but {}.", *version, family.why_not_built())};
    }
    if (const std::optional<std::string> fault = fault_of_module(family.module(), &family)) {
        return {State::Lacking, fmt::format("{} is here, but {}.", *version, *fault)};
    }
    return {State::Works, *version + " is recorded, and its launcher can run the analysis."};
}

Items foreign_mpis() {
    Items items;
    for (const Path& folder : launch::library_folders()) {
        std::error_code missing;
        const std::string file = std::filesystem::canonical(folder / "libmpi.so", missing);
        if (!missing && !contains(file, ".so.40") && !contains(file, ".so.12")) {
            items.push_back({State::Lacking,
                             file + " may not be Open MPI 3 to 5 or a relative of MPICH. If so, "
                                    "programs on it run unrecorded: link them to one of those, or "
                                    "analyse a trace from Score-P."});
        }
    }
    return items;
}

}  // namespace

Items examine_recorder() {
    try {
        const Path recorder = launch::find_recorder();
        Items items;
        for (const Path& module :
             {recorder, recorder.parent_path() / record::filter_module::file_name,
              recorder.parent_path() / launch::http_module_name}) {
            if (const std::optional<std::string> fault = fault_of_module(module)) {
                items.push_back({State::Lacking, *fault + "."});
            } else if (module == recorder) {
                items.push_back(
                    {State::Works,
                     recorder.string() + " records any program that is dynamically linked."});
            }
        }
        return items;
    } catch (const Error& error) {
        return {
            {State::Lacking,
             fmt::format("{}. Keep bin/ and lib/ together, or install it again.", error.what())}};
    }
}

Items examine_mpi() {
    Items items = foreign_mpis();
    items.push_back(examine_family(launch::open_mpi_family()));
    items.push_back(examine_family(launch::mpich_family()));
    return items;
}

Items examine_openmp() {
    Items items;
    items.push_back(can_load("libgomp.so.1")
                        ? Item{State::Works, "GCC's libgomp is recorded."}
                        : Item{State::Absent,
                               "GCC's libgomp is not found. A program that brings "
                               "its own is recorded."});
    const bool is_here =
        can_load("libomp.so.5") || can_load("libomp.so") || can_load("libiomp5.so");
    if (!launch::features::has_ompt) {
        items.push_back({is_here ? State::Lacking : State::Absent,
                         "LLVM's and Intel's runtimes are not recorded. Build waitscope again with "
                         "-DOMPT_HEADER=/path/to/omp-tools.h."});
    } else if (is_here) {
        items.push_back({State::Works, "LLVM's or Intel's runtime is recorded, through OMPT."});
    } else {
        items.push_back({State::Absent,
                         "LLVM's and Intel's runtimes are not found. A program that "
                         "brings its own is recorded."});
    }
    return items;
}

}  // namespace waitscope::doctor
