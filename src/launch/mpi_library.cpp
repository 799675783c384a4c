#include "launch/mpi_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"
#include "launch/features.h"

namespace waitscope::launch {

Path MpiFamily::module() const {
    return module_folder() / fmt::format("libwaitscope-{}.so", name);
}

std::string MpiFamily::why_not_built() const {
    return *library_of_the_build != '\0'
               ? fmt::format("{} is missing; install waitscope again", module().string())
               : fmt::format(
                     "waitscope was built without {}; build it again with -D{}=/path/to/mpicc",
                     title, compiler_variable);
}

// LD_LIBRARY_PATH is how a cluster's modules choose the MPI that fits the launcher.
void* MpiFamily::load_library() const {
    std::vector<std::string> candidates;
    for (const Path& folder : library_folders()) {
        for (const char* library : libraries) {
            candidates.push_back(folder / library);
        }
    }
    candidates.emplace_back(library_of_the_build);
    candidates.insert(candidates.end(), libraries.begin(), libraries.end());
    for (const std::string& file : candidates) {
        if (void* library =
                file.empty() ? nullptr : ::dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
            return library;
        }
    }
    return nullptr;
}

std::unique_ptr<exchange::Transport> MpiFamily::open_transport() const {
    if (load_library() == nullptr) {
        throw Error(fmt::format("cannot load {}'s {}; add its folder to LD_LIBRARY_PATH", title,
                                fmt::join(libraries, " or ")));
    }
    void* open = function_of_module(module(), exchange::open_transport_symbol);
    return std::unique_ptr<exchange::Transport>(reinterpret_cast<exchange::OpenTransport*>(open)());
}

MpiFamily open_mpi_family() {
    return {"openmpi", "Open MPI", {"libmpi.so.40"}, "OPEN_MPI_MPICC", features::open_mpi_library};
}

MpiFamily mpich_family() {
    return {"mpich",
            "MPICH",
            {"libmpi.so.12", "libmpich.so.12"},
            "MPICH_MPICC",
            features::mpich_library};
}

}  // namespace waitscope::launch
