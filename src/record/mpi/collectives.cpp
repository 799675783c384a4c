#include "record/mpi/transfers.h"
#include "record/mpi/wrapper.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;
using Op = trace::CollectiveOp;

template <F Collective, Op Operation, auto TransferOf, class... Arguments>
int collective(Arguments... arguments) {
    Call<Collective> call;
    const Comm comm = comm_of(last_of(arguments...));
    if (!comm.is_recorded()) {
        return call.run(arguments...);
    }
    call.write(trace::MpiCollectiveBegin{});
    note_pending(PendingKind::Collective, comm.ref);
    const int result = call.run(arguments...);
    // After a failure the arguments cannot be trusted.
    const transfer::Transfer moved =
        result == MPI_SUCCESS ? TransferOf(comm, arguments...) : transfer::Transfer{};
    write_numbered(
        call.time(),
        trace::MpiCollectiveEnd{Operation, comm.ref, moved.root, moved.sent, moved.received},
        next_on(channel_of(Channel::Kind::Collective, comm.ref)));
    return result;
}

template <F Collective, Op Operation, auto TransferOf, class... Arguments>
int immediate_collective(Arguments... arguments) {
    Call<Collective> call;
    const uint64_t start = call.time();
    const Comm comm = comm_of(argument_at<sizeof...(Arguments) - 2>(arguments...));
    const int result = call.run(arguments...);
    if (result == MPI_SUCCESS && comm.is_recorded()) {
        start_collective(start, call.time(), *last_of(arguments...), Operation, comm,
                         without_last(TransferOf, comm, arguments...));
    }
    return result;
}

template <F Blocking, F Immediate, Op Operation, auto TransferOf>
void install_collective() {
    with_large_counts<Blocking>([]<F G>() { install<G>(collective<G, Operation, TransferOf>); });
    with_large_counts<Immediate>(
        []<F G>() { install<G>(immediate_collective<G, Operation, TransferOf>); });
}

}  // namespace

void start_collective(uint64_t start, uint64_t now, MPI_Request handle, Op op, const Comm& comm,
                      const transfer::Transfer& moved) {
    Request request{here().new_request_id(),      moved.sent,           comm.ref,
                    static_cast<int>(moved.root), static_cast<int>(op), Request::Kind::Collective};
    request.sequence = next_on(channel_of(Channel::Kind::NonBlocking, comm.ref));
    request.bytes_received = moved.received;
    here().write(start, trace::NonBlockingCollectiveRequest{request.id});
    remember(now, handle, request);
}

void install_collectives() {
    install<F::Barrier>(collective<F::Barrier, Op::Barrier, transfer::barrier>);
    install<F::Ibarrier>(immediate_collective<F::Ibarrier, Op::Barrier, transfer::barrier>);
    install_collective<F::Bcast, F::Ibcast, Op::Bcast, transfer::bcast>();
    install_collective<F::Scatter, F::Iscatter, Op::Scatter, transfer::scatter>();
    install_collective<F::Scatterv, F::Iscatterv, Op::Scatterv, transfer::scatterv>();
    install_collective<F::Reduce, F::Ireduce, Op::Reduce, transfer::reduce>();
    install_collective<F::Gather, F::Igather, Op::Gather, transfer::gather>();
    install_collective<F::Gatherv, F::Igatherv, Op::Gatherv, transfer::gatherv>();
    install_collective<F::Allreduce, F::Iallreduce, Op::Allreduce, transfer::allreduce>();
    install_collective<F::Allgather, F::Iallgather, Op::Allgather, transfer::alltoall>();
    install_collective<F::Allgatherv, F::Iallgatherv, Op::Allgatherv, transfer::allgatherv>();
    install_collective<F::Alltoall, F::Ialltoall, Op::Alltoall, transfer::alltoall>();
    install_collective<F::Alltoallv, F::Ialltoallv, Op::Alltoallv, transfer::alltoallv>();
    install_collective<F::Alltoallw, F::Ialltoallw, Op::Alltoallw, transfer::alltoallw>();
    install_collective<F::Reduce_scatter, F::Ireduce_scatter, Op::ReduceScatter,
                       transfer::reduce_scatter>();
    install_collective<F::Reduce_scatter_block, F::Ireduce_scatter_block, Op::ReduceScatterBlock,
                       transfer::allreduce>();
    install_collective<F::Scan, F::Iscan, Op::Scan, transfer::scan>();
    install_collective<F::Exscan, F::Iexscan, Op::Exscan, transfer::exscan>();
    install_collective<F::Neighbor_allgather, F::Ineighbor_allgather, Op::Allgather,
                       transfer::neighbor_alltoall>();
    install_collective<F::Neighbor_allgatherv, F::Ineighbor_allgatherv, Op::Allgatherv,
                       transfer::neighbor_allgatherv>();
    install_collective<F::Neighbor_alltoall, F::Ineighbor_alltoall, Op::Alltoall,
                       transfer::neighbor_alltoall>();
    install_collective<F::Neighbor_alltoallv, F::Ineighbor_alltoallv, Op::Alltoallv,
                       transfer::neighbor_alltoallv>();
    install_collective<F::Neighbor_alltoallw, F::Ineighbor_alltoallw, Op::Alltoallw,
                       transfer::neighbor_alltoallw>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
