#pragma once

#include <memory>
#include <vector>

#include "exchange/transport.h"
#include "launch/installation.h"

namespace waitscope::launch {

// MPI libraries with one binary interface.
struct MpiFamily {
    const char* name;
    const char* title;
    std::vector<const char*> libraries;
    const char* compiler_variable;     // Of CMake.
    const char* library_of_the_build;  // Empty if the build found none.

    Path module() const;
    bool is_built() const { return std::filesystem::exists(module()); }
    std::string why_not_built() const;
    // The one of LD_LIBRARY_PATH, else the build's, else the system's. Null if there is none.
    void* load_library() const;
    // Starts MPI. Throws an Error if it cannot be loaded.
    std::unique_ptr<exchange::Transport> open_transport() const;
};

MpiFamily open_mpi_family();
MpiFamily mpich_family();

}  // namespace waitscope::launch
