#pragma once

#include "record/mpi/state.h"
#include "trace/enums.h"

// What a collective moves on this rank, counted as Score-P does: as if every block went straight
// to its destination, this rank included, unless it is in place. Each function takes the arguments
// of its MPI call, and touches only those that are significant on this rank.
namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI::transfer {

struct Transfer {
    uint64_t sent = 0;
    uint64_t received = 0;
    uint32_t root = trace::no_root;
};

using Buffer = const void*;
using Offsets = const void*;
using Type = MPI_Datatype;

// An array of int, or of MPI_Count.
class Counts {
public:
    Counts(const int* counts) : small_(counts) {}
    Counts(const MPI_Count* counts) : large_(counts) {}

    int64_t operator[](int index) const {
        return small_ != nullptr ? small_[index] : large_[index];
    }

private:
    const int* small_ = nullptr;
    const MPI_Count* large_ = nullptr;
};

inline bool in_place(Buffer buffer) {
    return buffer == MPI_IN_PLACE;  // NOLINT(performance-no-int-to-ptr)
}

inline int64_t peers_but_self_if(const Comm& comm, bool without_self) {
    return comm.peers - (without_self ? 1 : 0);
}

inline int64_t total(const Comm& comm, Counts counts, bool without_self) {
    int64_t sum = 0;
    for (int peer = 0; peer < comm.peers; ++peer) {
        sum += without_self && peer == comm.rank ? 0 : counts[peer];
    }
    return sum;
}

struct Rooted {
    Rooted(const Comm& comm, int root)
        : is_root(comm.is_inter ? root == MPI_ROOT : root == comm.rank),
          has_block(root >= 0),
          recorded_root(is_root ? trace::root_is_self : trace::root_in_this_group) {
        if (has_block) {
            recorded_root = static_cast<uint32_t>(root);
        }
    }

    bool is_root;
    bool has_block;  // On an inter-communicator, the root's group has none.
    uint32_t recorded_root;
};

inline Transfer barrier(const Comm& /*comm*/, MPI_Comm /*handle*/) {
    return {};
}

inline Transfer bcast(const Comm& comm, Buffer, int64_t count, Type type, int root, MPI_Comm) {
    const Rooted role(comm, root);
    const uint64_t block = role.is_root || role.has_block ? bytes_of(count, type) : 0;
    return {role.is_root ? block * comm.peers : 0, role.has_block ? block : 0, role.recorded_root};
}

inline Transfer reduce(const Comm& comm, Buffer out, Buffer, int64_t count, Type type, MPI_Op,
                       int root, MPI_Comm) {
    const Rooted role(comm, root);
    const bool keeps_own = role.is_root && in_place(out);
    const uint64_t block = role.is_root || role.has_block ? bytes_of(count, type) : 0;
    return {role.has_block && !keeps_own ? block : 0,
            role.is_root ? block * peers_but_self_if(comm, keeps_own) : 0, role.recorded_root};
}

// `all_blocks(keeps_own)` gives the bytes on the root's side.
template <class AllBlocks>
Transfer towards_root(const Comm& comm, Buffer own, int64_t count, Type type, int root,
                      AllBlocks&& all_blocks) {
    const Rooted role(comm, root);
    const bool keeps_own = role.is_root && in_place(own);
    return {role.has_block && !keeps_own ? bytes_of(count, type) : 0,
            role.is_root ? all_blocks(keeps_own) : 0, role.recorded_root};
}

inline Transfer reversed(Transfer transfer) {
    return {transfer.received, transfer.sent, transfer.root};
}

inline Transfer gather(const Comm& comm, Buffer out, int64_t out_count, Type out_type, Buffer,
                       int64_t in_count, Type in_type, int root, MPI_Comm) {
    return towards_root(comm, out, out_count, out_type, root, [&](bool keeps_own) {
        return bytes_of(in_count * peers_but_self_if(comm, keeps_own), in_type);
    });
}

inline Transfer gatherv(const Comm& comm, Buffer out, int64_t out_count, Type out_type, Buffer,
                        Counts in_counts, Offsets, Type in_type, int root, MPI_Comm) {
    return towards_root(comm, out, out_count, out_type, root, [&](bool keeps_own) {
        return bytes_of(total(comm, in_counts, keeps_own), in_type);
    });
}

inline Transfer scatter(const Comm& comm, Buffer out, int64_t out_count, Type out_type, Buffer in,
                        int64_t in_count, Type in_type, int root, MPI_Comm handle) {
    return reversed(gather(comm, in, in_count, in_type, out, out_count, out_type, root, handle));
}

inline Transfer scatterv(const Comm& comm, Buffer out, Counts out_counts, Offsets offsets,
                         Type out_type, Buffer in, int64_t in_count, Type in_type, int root,
                         MPI_Comm handle) {
    return reversed(
        gatherv(comm, in, in_count, in_type, out, out_counts, offsets, out_type, root, handle));
}

inline Transfer allreduce(const Comm& comm, Buffer out, Buffer, int64_t count, Type type, MPI_Op,
                          MPI_Comm) {
    const uint64_t bytes = bytes_of(count * peers_but_self_if(comm, in_place(out)), type);
    return {bytes, bytes};
}

// Also for Allgather, which has the same arguments and moves as much.
inline Transfer alltoall(const Comm& comm, Buffer out, int64_t out_count, Type out_type, Buffer,
                         int64_t in_count, Type in_type, MPI_Comm) {
    const uint64_t received = bytes_of(in_count * peers_but_self_if(comm, in_place(out)), in_type);
    return {in_place(out) ? received : bytes_of(out_count * comm.peers, out_type), received};
}

inline Transfer allgatherv(const Comm& comm, Buffer out, int64_t out_count, Type out_type, Buffer,
                           Counts in_counts, Offsets, Type in_type, MPI_Comm) {
    const uint64_t block =
        in_place(out) ? bytes_of(in_counts[comm.rank], in_type) : bytes_of(out_count, out_type);
    return {block * peers_but_self_if(comm, in_place(out)),
            bytes_of(total(comm, in_counts, in_place(out)), in_type)};
}

inline Transfer alltoallv(const Comm& comm, Buffer out, Counts out_counts, Offsets, Type out_type,
                          Buffer, Counts in_counts, Offsets, Type in_type, MPI_Comm) {
    const uint64_t received = bytes_of(total(comm, in_counts, in_place(out)), in_type);
    return {in_place(out) ? received : bytes_of(total(comm, out_counts, false), out_type),
            received};
}

inline Transfer alltoallw(const Comm& comm, Buffer out, Counts out_counts, Offsets,
                          const Type* out_types, Buffer, Counts in_counts, Offsets,
                          const Type* in_types, MPI_Comm) {
    Transfer transfer;
    for (int peer = 0; peer < comm.peers; ++peer) {
        if (!in_place(out) || peer != comm.rank) {
            const uint64_t received = bytes_of(in_counts[peer], in_types[peer]);
            transfer.received += received;
            transfer.sent += in_place(out) ? received : bytes_of(out_counts[peer], out_types[peer]);
        }
    }
    return transfer;
}

inline Transfer reduce_scatter(const Comm& comm, Buffer out, Buffer, Counts counts, Type type,
                               MPI_Op, MPI_Comm) {
    Comm own_group = comm;
    own_group.peers = comm.size;
    return {bytes_of(total(own_group, counts, in_place(out)), type),
            bytes_of(counts[comm.rank] * peers_but_self_if(comm, in_place(out)), type)};
}

inline Transfer scan(const Comm& comm, Buffer, Buffer, int64_t count, Type type, MPI_Op, MPI_Comm) {
    const uint64_t block = bytes_of(count, type);
    return {block * (comm.size - comm.rank), block * (comm.rank + 1)};
}

inline Transfer exscan(const Comm& comm, Buffer, Buffer, int64_t count, Type type, MPI_Op,
                       MPI_Comm) {
    const uint64_t block = bytes_of(count, type);
    return {block * (comm.size - comm.rank - 1), block * comm.rank};
}

// A rank's neighbours, as two communicators that have them as their only peers.
struct Neighbours {
    explicit Neighbours(const Comm& comm, MPI_Comm handle) {
        int topology = MPI_UNDEFINED;
        int is_weighted = 0;
        state.ask.Topo_test(handle, &topology);
        if (topology == MPI_DIST_GRAPH) {
            state.ask.Dist_graph_neighbors_count(handle, &in.peers, &out.peers, &is_weighted);
        } else if (topology == MPI_CART) {
            state.ask.Cartdim_get(handle, &in.peers);
            out.peers = in.peers *= 2;
        } else if (topology == MPI_GRAPH) {
            state.ask.Graph_neighbors_count(handle, comm.rank, &in.peers);
            out.peers = in.peers;
        }
    }

    Comm in;
    Comm out;
};

inline Transfer neighbor_alltoall(const Comm& comm, Buffer, int64_t out_count, Type out_type,
                                  Buffer, int64_t in_count, Type in_type, MPI_Comm handle) {
    const Neighbours neighbours(comm, handle);
    return {bytes_of(out_count * neighbours.out.peers, out_type),
            bytes_of(in_count * neighbours.in.peers, in_type)};
}

inline Transfer neighbor_allgatherv(const Comm& comm, Buffer, int64_t out_count, Type out_type,
                                    Buffer, Counts in_counts, Offsets, Type in_type,
                                    MPI_Comm handle) {
    const Neighbours neighbours(comm, handle);
    return {bytes_of(out_count * neighbours.out.peers, out_type),
            bytes_of(total(neighbours.in, in_counts, false), in_type)};
}

inline Transfer neighbor_alltoallv(const Comm& comm, Buffer, Counts out_counts, Offsets,
                                   Type out_type, Buffer, Counts in_counts, Offsets, Type in_type,
                                   MPI_Comm handle) {
    const Neighbours neighbours(comm, handle);
    return {bytes_of(total(neighbours.out, out_counts, false), out_type),
            bytes_of(total(neighbours.in, in_counts, false), in_type)};
}

inline Transfer neighbor_alltoallw(const Comm& comm, Buffer, Counts out_counts, Offsets,
                                   const Type* out_types, Buffer, Counts in_counts, Offsets,
                                   const Type* in_types, MPI_Comm handle) {
    const Neighbours neighbours(comm, handle);
    Transfer transfer;
    for (int peer = 0; peer < neighbours.out.peers; ++peer) {
        transfer.sent += bytes_of(out_counts[peer], out_types[peer]);
    }
    for (int peer = 0; peer < neighbours.in.peers; ++peer) {
        transfer.received += bytes_of(in_counts[peer], in_types[peer]);
    }
    return transfer;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI::transfer

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

// Of a non-blocking or persistent collective. It is Eventless if the communicator is not recorded.
Request collective_request(trace::CollectiveOp op, const Comm& comm,
                           const transfer::Transfer& moved);
// Gives it an id, and writes its start.
void start_collective(uint64_t time, Request& request);

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
