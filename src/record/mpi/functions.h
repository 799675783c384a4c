#pragma once

#include <array>
#include <cstdint>

#include "trace/enums.h"

// Calls X(name, number of arguments, region role) for every MPI function that is recorded.
// clang-format off
#define WAITSCOPE_MPI_FUNCTIONS(X) \
    X(Init, 2, Function) \
    X(Init_thread, 4, Function) \
    X(Finalize, 0, Function) \
    X(Abort, 2, Function) \
    X(Send, 6, PointToPoint) \
    X(Bsend, 6, PointToPoint) \
    X(Ssend, 6, PointToPoint) \
    X(Rsend, 6, PointToPoint) \
    X(Isend, 7, PointToPoint) \
    X(Ibsend, 7, PointToPoint) \
    X(Issend, 7, PointToPoint) \
    X(Irsend, 7, PointToPoint) \
    X(Send_init, 7, PointToPoint) \
    X(Bsend_init, 7, PointToPoint) \
    X(Ssend_init, 7, PointToPoint) \
    X(Rsend_init, 7, PointToPoint) \
    X(Recv, 7, PointToPoint) \
    X(Irecv, 7, PointToPoint) \
    X(Recv_init, 7, PointToPoint) \
    X(Sendrecv, 12, PointToPoint) \
    X(Sendrecv_replace, 9, PointToPoint) \
    X(Probe, 4, PointToPoint) \
    X(Iprobe, 5, PointToPoint) \
    X(Mprobe, 5, PointToPoint) \
    X(Improbe, 6, PointToPoint) \
    X(Mrecv, 5, PointToPoint) \
    X(Imrecv, 5, PointToPoint) \
    X(Start, 1, PointToPoint) \
    X(Startall, 2, PointToPoint) \
    X(Wait, 2, Function) \
    X(Waitany, 4, Function) \
    X(Waitall, 3, Function) \
    X(Waitsome, 5, Function) \
    X(Test, 3, Function) \
    X(Testany, 5, Function) \
    X(Testall, 4, Function) \
    X(Testsome, 5, Function) \
    X(Cancel, 1, Function) \
    X(Request_free, 1, Function) \
    X(Buffer_detach, 2, Function) \
    X(Barrier, 1, Barrier) \
    X(Bcast, 5, OneToAll) \
    X(Scatter, 8, OneToAll) \
    X(Scatterv, 9, OneToAll) \
    X(Reduce, 7, AllToOne) \
    X(Gather, 8, AllToOne) \
    X(Gatherv, 9, AllToOne) \
    X(Allreduce, 6, AllToAll) \
    X(Allgather, 7, AllToAll) \
    X(Allgatherv, 8, AllToAll) \
    X(Alltoall, 7, AllToAll) \
    X(Alltoallv, 9, AllToAll) \
    X(Alltoallw, 9, AllToAll) \
    X(Reduce_scatter, 6, AllToAll) \
    X(Reduce_scatter_block, 6, AllToAll) \
    X(Scan, 6, OtherCollective) \
    X(Exscan, 6, OtherCollective) \
    X(Comm_dup, 2, OtherCollective) \
    X(Comm_dup_with_info, 3, OtherCollective) \
    X(Comm_idup, 3, OtherCollective) \
    X(Comm_create, 3, OtherCollective) \
    X(Comm_create_group, 4, OtherCollective) \
    X(Comm_split, 4, OtherCollective) \
    X(Comm_split_type, 5, OtherCollective) \
    X(Cart_create, 6, OtherCollective) \
    X(Cart_sub, 3, OtherCollective) \
    X(Graph_create, 6, OtherCollective) \
    X(Dist_graph_create, 9, OtherCollective) \
    X(Dist_graph_create_adjacent, 10, OtherCollective) \
    X(Intercomm_create, 6, OtherCollective) \
    X(Intercomm_merge, 3, OtherCollective) \
    X(Comm_free, 1, OtherCollective) \
    X(Comm_disconnect, 1, OtherCollective)
// clang-format on

namespace waitscope::record::mpi {

// A function's number is also its region's local ref.
enum class Function : uint32_t {
#define WAITSCOPE_ENUMERATOR(name, arity, role) name,
    WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_ENUMERATOR)
#undef WAITSCOPE_ENUMERATOR
};

struct FunctionInfo {
    const char* name;
    int arity;
    trace::RegionRole role;
};

inline constexpr FunctionInfo functions[] = {
#define WAITSCOPE_INFO(name, arity, role) {"MPI_" #name, arity, trace::RegionRole::role},
    WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_INFO)
#undef WAITSCOPE_INFO
};

using FunctionTable = std::array<void*, std::size(functions)>;

constexpr uint32_t index_of(Function function) {
    return static_cast<uint32_t>(function);
}

}  // namespace waitscope::record::mpi
