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
    call.write(
        trace::MpiCollectiveEnd{Operation, comm.ref, moved.root, moved.sent, moved.received});
    return result;
}

template <F Collective, Op Operation, auto TransferOf>
void install_collective() {
    install<Collective>(collective<Collective, Operation, TransferOf>);
}

}  // namespace

void install_collectives() {
    install_collective<F::Barrier, Op::Barrier, transfer::barrier>();
    install_collective<F::Bcast, Op::Bcast, transfer::bcast>();
    install_collective<F::Scatter, Op::Scatter, transfer::scatter>();
    install_collective<F::Scatterv, Op::Scatterv, transfer::scatterv>();
    install_collective<F::Reduce, Op::Reduce, transfer::reduce>();
    install_collective<F::Gather, Op::Gather, transfer::gather>();
    install_collective<F::Gatherv, Op::Gatherv, transfer::gatherv>();
    install_collective<F::Allreduce, Op::Allreduce, transfer::allreduce>();
    install_collective<F::Allgather, Op::Allgather, transfer::alltoall>();
    install_collective<F::Allgatherv, Op::Allgatherv, transfer::allgatherv>();
    install_collective<F::Alltoall, Op::Alltoall, transfer::alltoall>();
    install_collective<F::Alltoallv, Op::Alltoallv, transfer::alltoallv>();
    install_collective<F::Alltoallw, Op::Alltoallw, transfer::alltoallw>();
    install_collective<F::Reduce_scatter, Op::ReduceScatter, transfer::reduce_scatter>();
    install_collective<F::Reduce_scatter_block, Op::ReduceScatterBlock, transfer::allreduce>();
    install_collective<F::Scan, Op::Scan, transfer::scan>();
    install_collective<F::Exscan, Op::Exscan, transfer::exscan>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
