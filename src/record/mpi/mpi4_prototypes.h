#pragma once

#include <mpi.h>

// The library that a program loads may be newer than the header that waitscope was built with: Open
// MPI 5 has the binary interface of Open MPI 3. So where the header lacks MPI 4's functions, their
// types are declared here. Nothing links to them.
#if MPI_VERSION < 4

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
using MPI_Session = struct ompi_instance_t*;
#elif !defined(MPI_SESSION_NULL)
using MPI_Session = int;
#endif

namespace waitscope::record::mpi {

// A persistent collective takes the arguments of its blocking form, an info and a request.
template <class Blocking>
struct PersistentForm;

template <class... Arguments>
struct PersistentForm<int(Arguments...)> {
    using Type = int(Arguments..., MPI_Info, MPI_Request*);
};

}  // namespace waitscope::record::mpi

#define WAITSCOPE_PERSISTENT(name) \
    waitscope::record::mpi::PersistentForm<decltype(MPI_##name)>::Type MPI_##name##_init;

extern "C" {
// clang-format off
WAITSCOPE_PERSISTENT(Barrier) WAITSCOPE_PERSISTENT(Bcast) WAITSCOPE_PERSISTENT(Scatter)
WAITSCOPE_PERSISTENT(Scatterv) WAITSCOPE_PERSISTENT(Reduce) WAITSCOPE_PERSISTENT(Gather)
WAITSCOPE_PERSISTENT(Gatherv) WAITSCOPE_PERSISTENT(Allreduce) WAITSCOPE_PERSISTENT(Allgather)
WAITSCOPE_PERSISTENT(Allgatherv) WAITSCOPE_PERSISTENT(Alltoall) WAITSCOPE_PERSISTENT(Alltoallv)
WAITSCOPE_PERSISTENT(Alltoallw) WAITSCOPE_PERSISTENT(Reduce_scatter)
WAITSCOPE_PERSISTENT(Reduce_scatter_block) WAITSCOPE_PERSISTENT(Scan) WAITSCOPE_PERSISTENT(Exscan)
WAITSCOPE_PERSISTENT(Neighbor_allgather) WAITSCOPE_PERSISTENT(Neighbor_allgatherv)
WAITSCOPE_PERSISTENT(Neighbor_alltoall) WAITSCOPE_PERSISTENT(Neighbor_alltoallv)
WAITSCOPE_PERSISTENT(Neighbor_alltoallw)
    // clang-format on

    int MPI_Isendrecv(const void*, int, MPI_Datatype, int, int, void*, int, MPI_Datatype, int, int,
                      MPI_Comm, MPI_Request*);
int MPI_Isendrecv_replace(void*, int, MPI_Datatype, int, int, int, int, MPI_Comm, MPI_Request*);

int MPI_Psend_init(const void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
                   MPI_Request*);
int MPI_Precv_init(void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request*);
int MPI_Pready(int, MPI_Request);
int MPI_Pready_range(int, int, MPI_Request);
int MPI_Pready_list(int, int*, MPI_Request);
int MPI_Parrived(MPI_Request, int, int*);

int MPI_Session_init(MPI_Info, MPI_Errhandler, MPI_Session*);
int MPI_Session_finalize(MPI_Session*);
int MPI_Comm_create_from_group(MPI_Group, const char*, MPI_Info, MPI_Errhandler, MPI_Comm*);
int MPI_Intercomm_create_from_groups(MPI_Group, int, MPI_Group, int, const char*, MPI_Info,
                                     MPI_Errhandler, MPI_Comm*);
int MPI_Comm_idup_with_info(MPI_Comm, MPI_Info, MPI_Comm*, MPI_Request*);
}

#undef WAITSCOPE_PERSISTENT

#endif
