#pragma once

#include <mpi.h>

#include <cstring>

#include "record/mpi/dispatch.h"

// All that the wrappers assume about one MPI's binary interface beyond its header. They are
// compiled into a namespace of that MPI's own, and link to none of its symbols.
#if defined(OPEN_MPI)
#define WAITSCOPE_MPI_ABI open_mpi

namespace waitscope::record::mpi::open_mpi {

struct Constants {
    MPI_Comm comm_world;
    MPI_Comm comm_self;
    MPI_Comm comm_null;
    MPI_Datatype datatype_null;

    // False if the library is not one that these wrappers fit.
    bool load(const char* library_file) {
        comm_world = static_cast<MPI_Comm>(library_symbol("ompi_mpi_comm_world"));
        comm_self = static_cast<MPI_Comm>(library_symbol("ompi_mpi_comm_self"));
        comm_null = static_cast<MPI_Comm>(library_symbol("ompi_mpi_comm_null"));
        datatype_null = static_cast<MPI_Datatype>(library_symbol("ompi_mpi_datatype_null"));
        return comm_world != nullptr && std::strstr(library_file, ".so.40") != nullptr;
    }
};

inline uint64_t bytes_in(const MPI_Status& status) {
    return status._ucount;
}

}  // namespace waitscope::record::mpi::open_mpi

#else
#error "the MPI wrappers know only Open MPI"
#endif
