#pragma once

#include <array>
#include <cstdint>

#include "record/core/regions.h"

// Calls X(name, number of arguments, region role) for every MPI function that is recorded, and BOTH
// instead for those that have a large-count twin in MPI 4.
// clang-format off
#define WAITSCOPE_MPI_FUNCTIONS(X, BOTH) \
    X(Init, 2, Function) \
    X(Init_thread, 4, Function) \
    X(Finalize, 0, Function) \
    X(Abort, 2, Function) \
    BOTH(Send, 6, PointToPoint) \
    BOTH(Bsend, 6, PointToPoint) \
    BOTH(Ssend, 6, PointToPoint) \
    BOTH(Rsend, 6, PointToPoint) \
    BOTH(Isend, 7, PointToPoint) \
    BOTH(Ibsend, 7, PointToPoint) \
    BOTH(Issend, 7, PointToPoint) \
    BOTH(Irsend, 7, PointToPoint) \
    BOTH(Send_init, 7, PointToPoint) \
    BOTH(Bsend_init, 7, PointToPoint) \
    BOTH(Ssend_init, 7, PointToPoint) \
    BOTH(Rsend_init, 7, PointToPoint) \
    BOTH(Recv, 7, PointToPoint) \
    BOTH(Irecv, 7, PointToPoint) \
    BOTH(Recv_init, 7, PointToPoint) \
    BOTH(Sendrecv, 12, PointToPoint) \
    BOTH(Sendrecv_replace, 9, PointToPoint) \
    X(Probe, 4, PointToPoint) \
    X(Iprobe, 5, PointToPoint) \
    X(Mprobe, 5, PointToPoint) \
    X(Improbe, 6, PointToPoint) \
    BOTH(Mrecv, 5, PointToPoint) \
    BOTH(Imrecv, 5, PointToPoint) \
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
    X(Request_get_status, 3, Function) \
    X(Cancel, 1, Function) \
    X(Request_free, 1, Function) \
    X(Buffer_detach, 2, Function) \
    X(Barrier, 1, Barrier) \
    BOTH(Bcast, 5, OneToAll) \
    BOTH(Scatter, 8, OneToAll) \
    BOTH(Scatterv, 9, OneToAll) \
    BOTH(Reduce, 7, AllToOne) \
    BOTH(Gather, 8, AllToOne) \
    BOTH(Gatherv, 9, AllToOne) \
    BOTH(Allreduce, 6, AllToAll) \
    BOTH(Allgather, 7, AllToAll) \
    BOTH(Allgatherv, 8, AllToAll) \
    BOTH(Alltoall, 7, AllToAll) \
    BOTH(Alltoallv, 9, AllToAll) \
    BOTH(Alltoallw, 9, AllToAll) \
    BOTH(Reduce_scatter, 6, AllToAll) \
    BOTH(Reduce_scatter_block, 6, AllToAll) \
    BOTH(Scan, 6, OtherCollective) \
    BOTH(Exscan, 6, OtherCollective) \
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
    X(Comm_disconnect, 1, OtherCollective) \
    X(Ibarrier, 2, Barrier) \
    BOTH(Ibcast, 6, OneToAll) \
    BOTH(Iscatter, 9, OneToAll) \
    BOTH(Iscatterv, 10, OneToAll) \
    BOTH(Ireduce, 8, AllToOne) \
    BOTH(Igather, 9, AllToOne) \
    BOTH(Igatherv, 10, AllToOne) \
    BOTH(Iallreduce, 7, AllToAll) \
    BOTH(Iallgather, 8, AllToAll) \
    BOTH(Iallgatherv, 9, AllToAll) \
    BOTH(Ialltoall, 8, AllToAll) \
    BOTH(Ialltoallv, 10, AllToAll) \
    BOTH(Ialltoallw, 10, AllToAll) \
    BOTH(Ireduce_scatter, 7, AllToAll) \
    BOTH(Ireduce_scatter_block, 7, AllToAll) \
    BOTH(Iscan, 7, OtherCollective) \
    BOTH(Iexscan, 7, OtherCollective) \
    BOTH(Neighbor_allgather, 7, OtherCollective) \
    BOTH(Ineighbor_allgather, 8, OtherCollective) \
    BOTH(Neighbor_allgatherv, 8, OtherCollective) \
    BOTH(Ineighbor_allgatherv, 9, OtherCollective) \
    BOTH(Neighbor_alltoall, 7, OtherCollective) \
    BOTH(Ineighbor_alltoall, 8, OtherCollective) \
    BOTH(Neighbor_alltoallv, 9, OtherCollective) \
    BOTH(Ineighbor_alltoallv, 10, OtherCollective) \
    BOTH(Neighbor_alltoallw, 9, OtherCollective) \
    BOTH(Ineighbor_alltoallw, 10, OtherCollective) \
    X(Session_init, 3, Function) \
    X(Session_finalize, 1, Function) \
    X(Comm_create_from_group, 5, OtherCollective) \
    X(Intercomm_create_from_groups, 8, OtherCollective) \
    X(Comm_idup_with_info, 4, OtherCollective) \
    BOTH(Isendrecv, 12, PointToPoint) \
    BOTH(Isendrecv_replace, 9, PointToPoint) \
    X(Psend_init, 9, PointToPoint) \
    X(Precv_init, 9, PointToPoint) \
    X(Pready, 2, PointToPoint) \
    X(Pready_range, 3, PointToPoint) \
    X(Pready_list, 3, PointToPoint) \
    X(Parrived, 3, PointToPoint) \
    X(Barrier_init, 3, OtherCollective) \
    BOTH(Bcast_init, 7, OtherCollective) \
    BOTH(Scatter_init, 10, OtherCollective) \
    BOTH(Scatterv_init, 11, OtherCollective) \
    BOTH(Reduce_init, 9, OtherCollective) \
    BOTH(Gather_init, 10, OtherCollective) \
    BOTH(Gatherv_init, 11, OtherCollective) \
    BOTH(Allreduce_init, 8, OtherCollective) \
    BOTH(Allgather_init, 9, OtherCollective) \
    BOTH(Allgatherv_init, 10, OtherCollective) \
    BOTH(Alltoall_init, 9, OtherCollective) \
    BOTH(Alltoallv_init, 11, OtherCollective) \
    BOTH(Alltoallw_init, 11, OtherCollective) \
    BOTH(Reduce_scatter_init, 8, OtherCollective) \
    BOTH(Reduce_scatter_block_init, 8, OtherCollective) \
    BOTH(Scan_init, 8, OtherCollective) \
    BOTH(Exscan_init, 8, OtherCollective) \
    BOTH(Neighbor_allgather_init, 9, OtherCollective) \
    BOTH(Neighbor_allgatherv_init, 10, OtherCollective) \
    BOTH(Neighbor_alltoall_init, 9, OtherCollective) \
    BOTH(Neighbor_alltoallv_init, 11, OtherCollective) \
    BOTH(Neighbor_alltoallw_init, 11, OtherCollective) \
    X(Comm_spawn, 8, OtherCollective) \
    X(Comm_spawn_multiple, 9, OtherCollective) \
    X(Comm_accept, 5, OtherCollective) \
    X(Comm_connect, 5, OtherCollective) \
    X(Comm_join, 2, OtherCollective) \
    BOTH(Win_create, 6, OtherCollective) \
    BOTH(Win_allocate, 6, OtherCollective) \
    BOTH(Win_allocate_shared, 6, OtherCollective) \
    X(Win_create_dynamic, 3, OtherCollective) \
    X(Win_free, 1, OtherCollective) \
    X(Win_fence, 2, OtherCollective) \
    X(Win_post, 3, Rma) \
    X(Win_start, 3, Rma) \
    X(Win_complete, 1, Rma) \
    X(Win_wait, 1, Rma) \
    X(Win_test, 2, Rma) \
    X(Win_lock, 4, Rma) \
    X(Win_lock_all, 2, Rma) \
    X(Win_unlock, 2, Rma) \
    X(Win_unlock_all, 1, Rma) \
    X(Win_flush, 2, Rma) \
    X(Win_flush_all, 1, Rma) \
    X(Win_flush_local, 2, Rma) \
    X(Win_flush_local_all, 1, Rma) \
    X(Win_sync, 1, Rma) \
    BOTH(Put, 8, Rma) \
    BOTH(Get, 8, Rma) \
    BOTH(Accumulate, 9, Rma) \
    BOTH(Get_accumulate, 12, Rma) \
    BOTH(Rput, 9, Rma) \
    BOTH(Rget, 9, Rma) \
    BOTH(Raccumulate, 10, Rma) \
    BOTH(Rget_accumulate, 13, Rma) \
    X(Fetch_and_op, 7, Rma) \
    X(Compare_and_swap, 7, Rma) \
    X(File_open, 5, FileIoMetadata) \
    X(File_close, 1, FileIoMetadata) \
    X(File_delete, 2, FileIoMetadata) \
    X(File_set_view, 6, FileIoMetadata) \
    X(File_set_size, 2, FileIoMetadata) \
    X(File_preallocate, 2, FileIoMetadata) \
    X(File_sync, 1, FileIoMetadata) \
    X(File_seek_shared, 3, FileIoMetadata) \
    BOTH(File_read, 5, FileIo) \
    BOTH(File_read_at, 6, FileIo) \
    BOTH(File_read_all, 5, FileIo) \
    BOTH(File_read_at_all, 6, FileIo) \
    BOTH(File_read_shared, 5, FileIo) \
    BOTH(File_read_ordered, 5, FileIo) \
    BOTH(File_read_all_begin, 4, FileIo) \
    BOTH(File_read_at_all_begin, 5, FileIo) \
    BOTH(File_read_ordered_begin, 4, FileIo) \
    BOTH(File_iread, 5, FileIo) \
    BOTH(File_iread_at, 6, FileIo) \
    BOTH(File_iread_all, 5, FileIo) \
    BOTH(File_iread_at_all, 6, FileIo) \
    BOTH(File_iread_shared, 5, FileIo) \
    X(File_read_all_end, 3, FileIo) \
    X(File_read_at_all_end, 3, FileIo) \
    X(File_read_ordered_end, 3, FileIo) \
    BOTH(File_write, 5, FileIo) \
    BOTH(File_write_at, 6, FileIo) \
    BOTH(File_write_all, 5, FileIo) \
    BOTH(File_write_at_all, 6, FileIo) \
    BOTH(File_write_shared, 5, FileIo) \
    BOTH(File_write_ordered, 5, FileIo) \
    BOTH(File_write_all_begin, 4, FileIo) \
    BOTH(File_write_at_all_begin, 5, FileIo) \
    BOTH(File_write_ordered_begin, 4, FileIo) \
    BOTH(File_iwrite, 5, FileIo) \
    BOTH(File_iwrite_at, 6, FileIo) \
    BOTH(File_iwrite_all, 5, FileIo) \
    BOTH(File_iwrite_at_all, 6, FileIo) \
    BOTH(File_iwrite_shared, 5, FileIo) \
    X(File_write_all_end, 3, FileIo) \
    X(File_write_at_all_end, 3, FileIo) \
    X(File_write_ordered_end, 3, FileIo)
// clang-format on

namespace waitscope::record::mpi {

enum class Function : uint32_t {
#define WAITSCOPE_ONE(name, arity, role) name,
#define WAITSCOPE_TWO(name, arity, role) name, name##_c,
    WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_ONE, WAITSCOPE_TWO)
#undef WAITSCOPE_ONE
#undef WAITSCOPE_TWO
};

struct FunctionInfo {
    const char* profiling_name;
    int arity;
    trace::RegionRole role;

    const char* name() const { return profiling_name + 1; }
};

inline constexpr FunctionInfo functions[] = {
#define WAITSCOPE_ONE(name, arity, role) {"PMPI_" #name, arity, trace::RegionRole::role},
#define WAITSCOPE_TWO(name, arity, role) \
    WAITSCOPE_ONE(name, arity, role) WAITSCOPE_ONE(name##_c, arity, role)
    WAITSCOPE_MPI_FUNCTIONS(WAITSCOPE_ONE, WAITSCOPE_TWO)
#undef WAITSCOPE_ONE
#undef WAITSCOPE_TWO
};

using FunctionTable = std::array<void*, std::size(functions)>;

constexpr uint32_t index_of(Function function) {
    return static_cast<uint32_t>(function);
}

constexpr Function large_count(Function function) {
    return Function{index_of(function) + 1};
}

constexpr Region region_of(Function function) {
    return Region{static_cast<uint32_t>(Region::FirstOfMpi) + index_of(function)};
}

}  // namespace waitscope::record::mpi
