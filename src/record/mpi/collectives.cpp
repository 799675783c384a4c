#include "record/mpi/transfers.h"
#include "record/mpi/wrapper.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;
using Op = trace::CollectiveOp;

void begin_collective_call(uint64_t time, const Comm& comm) {
    here().write(time, trace::MpiCollectiveBegin{});
    note_pending(PendingKind::Collective, comm.ref);
}

void end_collective_call(uint64_t time, Op op, const Comm& comm, const transfer::Transfer& moved) {
    write_numbered(time,
                   trace::MpiCollectiveEnd{op, comm.ref, moved.root, moved.sent, moved.received},
                   next_on(channel_of(Channel::Kind::Collective, comm.ref)));
}

template <F Collective, Op Operation, auto TransferOf, class... Arguments>
int collective(Arguments... arguments) {
    Call<Collective> call;
    const Comm comm = comm_of(last_of(arguments...));
    if (!comm.is_recorded()) {
        return call.run(arguments...);
    }
    begin_collective_call(call.time(), comm);
    const int result = call.run(arguments...);
    // After a failure the arguments cannot be trusted.
    const transfer::Transfer moved =
        result == MPI_SUCCESS ? TransferOf(comm, arguments...) : transfer::Transfer{};
    end_collective_call(call.time(), Operation, comm, moved);
    return result;
}

template <F Collective, Op Operation, auto TransferOf, class... Arguments>
int immediate_collective(Arguments... arguments) {
    Call<Collective> call;
    const uint64_t start = call.time();
    const Comm comm = comm_of(argument_at<sizeof...(Arguments) - 2>(arguments...));
    const int result = call.run(arguments...);
    if (result == MPI_SUCCESS) {
        Request request =
            comm.is_recorded()
                ? collective_request(Operation, comm, without_last(TransferOf, comm, arguments...))
                : Request{};
        start_collective(start, request);
        remember(call.time(), *last_of(arguments...), request);
    }
    return result;
}

// Preparing is a collective of its own, in which a library may wait for the other ranks.
template <F Prepare, Op Operation, auto TransferOf, class... Arguments>
int persistent_collective(Arguments... arguments) {
    constexpr bool is_with_neighbours =
        std::string_view(functions[index_of(Prepare)].profiling_name).starts_with("PMPI_Neighbor");
    Call<Prepare> call;
    const Comm comm = comm_of(argument_at<sizeof...(Arguments) - 3>(arguments...));
    if (comm.is_recorded()) {
        begin_collective_call(call.time(), comm);
    }
    const int result = call.run(arguments...);
    Request request;
    if (comm.is_recorded()) {
        end_collective_call(call.time(), Op::CreateHandle, comm, {});
    }
    if (comm.is_recorded() && result == MPI_SUCCESS) {
        const Comm own = private_context(
            comm, is_with_neighbours ? ContextUse::Neighbours : ContextUse::Collective,
            state.channels.increment(channel_of(Channel::Kind::PersistentCollective, comm.ref)));
        request =
            collective_request(Operation, own, without_last<2>(TransferOf, comm, arguments...));
    }
    request.is_persistent = true;
    request.is_with_neighbours = is_with_neighbours;
    if (result == MPI_SUCCESS) {
        remember(call.time(), *last_of(arguments...), request);
    }
    return result;
}

template <F Blocking, F Immediate, F Persistent, Op Operation, auto TransferOf>
void install_collective() {
    with_large_counts<Blocking>([]<F G>() { install<G>(collective<G, Operation, TransferOf>); });
    with_large_counts<Immediate>(
        []<F G>() { install<G>(immediate_collective<G, Operation, TransferOf>); });
    with_large_counts<Persistent>(
        []<F G>() { install<G>(persistent_collective<G, Operation, TransferOf>); });
}

}  // namespace

Request collective_request(Op op, const Comm& comm, const transfer::Transfer& moved) {
    if (!comm.is_recorded()) {
        return {};
    }
    Request request{0,
                    moved.sent,
                    comm.ref,
                    static_cast<int>(moved.root),
                    static_cast<int>(op),
                    Request::Kind::Collective};
    request.bytes_received = moved.received;
    return request;
}

// MPI_Start does not tell by its name that it begins a neighbourhood collective.
void start_collective(uint64_t time, Request& request) {
    if (request.kind != Request::Kind::Collective) {
        return;
    }
    request.id = here().new_request_id();
    request.sequence = next_on(channel_of(Channel::Kind::NonBlocking, request.comm));
    const trace::Attribute mark{trace::attribute_ref::with_neighbours,
                                {trace::ValueType::Uint32, 1}};
    here().write(time, trace::NonBlockingCollectiveRequest{request.id},
                 {&mark, request.is_with_neighbours ? 1U : 0U});
}

void install_collectives() {
    install<F::Barrier>(collective<F::Barrier, Op::Barrier, transfer::barrier>);
    install<F::Ibarrier>(immediate_collective<F::Ibarrier, Op::Barrier, transfer::barrier>);
    install<F::Barrier_init>(
        persistent_collective<F::Barrier_init, Op::Barrier, transfer::barrier>);
    install_collective<F::Bcast, F::Ibcast, F::Bcast_init, Op::Bcast, transfer::bcast>();
    install_collective<F::Scatter, F::Iscatter, F::Scatter_init, Op::Scatter, transfer::scatter>();
    install_collective<F::Scatterv, F::Iscatterv, F::Scatterv_init, Op::Scatterv,
                       transfer::scatterv>();
    install_collective<F::Reduce, F::Ireduce, F::Reduce_init, Op::Reduce, transfer::reduce>();
    install_collective<F::Gather, F::Igather, F::Gather_init, Op::Gather, transfer::gather>();
    install_collective<F::Gatherv, F::Igatherv, F::Gatherv_init, Op::Gatherv, transfer::gatherv>();
    install_collective<F::Allreduce, F::Iallreduce, F::Allreduce_init, Op::Allreduce,
                       transfer::allreduce>();
    install_collective<F::Allgather, F::Iallgather, F::Allgather_init, Op::Allgather,
                       transfer::alltoall>();
    install_collective<F::Allgatherv, F::Iallgatherv, F::Allgatherv_init, Op::Allgatherv,
                       transfer::allgatherv>();
    install_collective<F::Alltoall, F::Ialltoall, F::Alltoall_init, Op::Alltoall,
                       transfer::alltoall>();
    install_collective<F::Alltoallv, F::Ialltoallv, F::Alltoallv_init, Op::Alltoallv,
                       transfer::alltoallv>();
    install_collective<F::Alltoallw, F::Ialltoallw, F::Alltoallw_init, Op::Alltoallw,
                       transfer::alltoallw>();
    install_collective<F::Reduce_scatter, F::Ireduce_scatter, F::Reduce_scatter_init,
                       Op::ReduceScatter, transfer::reduce_scatter>();
    install_collective<F::Reduce_scatter_block, F::Ireduce_scatter_block,
                       F::Reduce_scatter_block_init, Op::ReduceScatterBlock, transfer::allreduce>();
    install_collective<F::Scan, F::Iscan, F::Scan_init, Op::Scan, transfer::scan>();
    install_collective<F::Exscan, F::Iexscan, F::Exscan_init, Op::Exscan, transfer::exscan>();
    install_collective<F::Neighbor_allgather, F::Ineighbor_allgather, F::Neighbor_allgather_init,
                       Op::Allgather, transfer::neighbor_alltoall>();
    install_collective<F::Neighbor_allgatherv, F::Ineighbor_allgatherv, F::Neighbor_allgatherv_init,
                       Op::Allgatherv, transfer::neighbor_allgatherv>();
    install_collective<F::Neighbor_alltoall, F::Ineighbor_alltoall, F::Neighbor_alltoall_init,
                       Op::Alltoall, transfer::neighbor_alltoall>();
    install_collective<F::Neighbor_alltoallv, F::Ineighbor_alltoallv, F::Neighbor_alltoallv_init,
                       Op::Alltoallv, transfer::neighbor_alltoallv>();
    install_collective<F::Neighbor_alltoallw, F::Ineighbor_alltoallw, F::Neighbor_alltoallw_init,
                       Op::Alltoallw, transfer::neighbor_alltoallw>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
