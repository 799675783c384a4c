#pragma once

#include <mpi.h>

#include <string_view>

#include "record/mpi/dispatch.h"
#include "record/mpi/mpi4_prototypes.h"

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
    MPI_Datatype byte;
    MPI_Op no_op;
    MPI_Request request_null;

    // False if the library is not one that these wrappers fit.
    bool load(std::string_view soname) {
        comm_world = static_cast<MPI_Comm>(library_symbol("ompi_mpi_comm_world"));
        comm_self = static_cast<MPI_Comm>(library_symbol("ompi_mpi_comm_self"));
        comm_null = static_cast<MPI_Comm>(library_symbol("ompi_mpi_comm_null"));
        datatype_null = static_cast<MPI_Datatype>(library_symbol("ompi_mpi_datatype_null"));
        byte = static_cast<MPI_Datatype>(library_symbol("ompi_mpi_byte"));
        no_op = static_cast<MPI_Op>(library_symbol("ompi_mpi_op_no_op"));
        request_null = static_cast<MPI_Request>(library_symbol("ompi_request_null"));
        return comm_world != nullptr && soname.ends_with(".so.40");
    }
};

inline uint64_t bytes_in(const MPI_Status& status) {
    return status._ucount;
}

inline constexpr bool isendrecv_has_status = true;

}  // namespace waitscope::record::mpi::open_mpi

#elif defined(MPICH_VERSION)
#define WAITSCOPE_MPI_ABI mpich

namespace waitscope::record::mpi::mpich {

struct Constants {
    MPI_Comm comm_world = MPI_COMM_WORLD;
    MPI_Comm comm_self = MPI_COMM_SELF;
    MPI_Comm comm_null = MPI_COMM_NULL;
    MPI_Datatype datatype_null = MPI_DATATYPE_NULL;
    MPI_Datatype byte = MPI_BYTE;
    MPI_Op no_op = MPI_NO_OP;
    MPI_Request request_null = MPI_REQUEST_NULL;

    // The libraries that share MPICH's interface have the version 12, as Open MPI 1.10 had.
    static bool load(std::string_view soname) {
        return soname.ends_with(".so.12") && library_symbol("ompi_mpi_comm_world") == nullptr;
    }
};

inline uint64_t bytes_in(const MPI_Status& status) {
    const uint64_t high = static_cast<uint32_t>(status.count_hi_and_cancelled) >> 1;
    return high << 32 | static_cast<uint32_t>(status.count_lo);
}

// MPICH 4.0 and 5.0 report an empty message from rank 0, whatever has been received.
inline constexpr bool isendrecv_has_status = false;

}  // namespace waitscope::record::mpi::mpich

#else
#error "the MPI wrappers know only Open MPI and MPICH"
#endif
