// Persistent and partitioned messages, and the start of any persistent request.

#include "record/mpi/messages.h"
#include "record/mpi/transfers.h"
#include "record/system/scratch.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;

template <F Prepare, class Buffer, class Count>
int prepare_message(Buffer* buffer, Count count, MPI_Datatype type, int peer, int tag,
                    MPI_Comm comm, MPI_Request* handle) {
    Call<Prepare> call;
    const int result = call.run(buffer, count, type, peer, tag, comm, handle);
    if (result == MPI_SUCCESS) {
        Request request = std::is_const_v<Buffer>
                              ? send_request(count, type, peer, tag, comm_of(comm))
                              : receive_request(peer, tag, comm_of(comm));
        request.is_persistent = true;
        remember(call.time(), *handle, request);
    }
    return result;
}

// The k-th partitioned send to a rank with a tag is paired for good with the k-th such receive.
template <F Prepare, class Buffer>
int prepare_partitioned(Buffer* buffer, int partitions, MPI_Count count, MPI_Datatype type,
                        int peer, int tag, MPI_Comm comm_handle, MPI_Info info,
                        MPI_Request* handle) {
    constexpr bool sends = Prepare == F::Psend_init;
    Call<Prepare> call;
    const int result =
        call.run(buffer, partitions, count, type, peer, tag, comm_handle, info, handle);
    if (result != MPI_SUCCESS) {
        return result;
    }
    Comm comm = comm_of(comm_handle);
    if (comm.can_address(peer)) {
        const Channel::Kind kind =
            sends ? Channel::Kind::PartitionedSend : Channel::Kind::PartitionedReceive;
        comm = private_context(comm, ContextUse::Partitioned,
                               state.channels.increment(channel_of(kind, comm.ref, peer, tag)));
    }
    Request request = sends ? send_request(count * partitions, type, peer, tag, comm)
                            : receive_request(peer, tag, comm);
    request.is_persistent = true;
    request.partitions = sends ? partitions : 0;
    remember(call.time(), *handle, request);
    return result;
}

// The message is sent by the call that readies its last partition, on whichever thread that is.
void count_as_ready(uint64_t time, MPI_Request handle, int partitions) {
    state.requests.update(handle, [&](Request& request) {
        const bool was_unready = request.id != 0 && request.unready > 0;
        request.unready -= partitions;
        if (was_unready && request.unready <= 0) {
            write_start_of_send(time, request);
        }
    });
}

int pready(int partition, MPI_Request handle) {
    Call<F::Pready> call;
    count_as_ready(call.time(), handle, 1);
    return call.run(partition, handle);
}

int pready_range(int first, int last, MPI_Request handle) {
    Call<F::Pready_range> call;
    count_as_ready(call.time(), handle, last - first + 1);
    return call.run(first, last, handle);
}

template <class List>
int pready_list(int count, List partitions, MPI_Request handle) {
    Call<F::Pready_list> call;
    count_as_ready(call.time(), handle, count);
    return call.run(count, partitions, handle);
}

void start_again(uint64_t time, Request& request) {
    if (!request.is_persistent) {
        return;
    }
    request.may_be_cancelled = false;
    request.unready = request.partitions;
    if (request.kind == Request::Kind::Collective) {
        start_collective(time, request);
    } else {
        start_message(time, request);
    }
}

// Starting may replace a handle: Open MPI does so while a buffered send's old one is still in use.
template <F Start, class... Arguments>
int start_and_follow(Call<Start>& call, int count, MPI_Request* handles, Arguments... arguments) {
    const Scratch<MPI_Request> before(handles, count);
    for (int index = 0; index < before.size(); ++index) {
        state.requests.update(before[index],
                              [&](Request& request) { start_again(call.time(), request); });
    }
    const int result = call.run(arguments...);
    for (int index = 0; index < before.size(); ++index) {
        if (handles[index] != before[index]) {
            if (const std::optional<Request> request = state.requests.remove(before[index])) {
                remember(call.time(), handles[index], *request);
            }
        }
    }
    return result;
}

int start(MPI_Request* handle) {
    Call<F::Start> call;
    return start_and_follow(call, 1, handle, handle);
}

int startall(int count, MPI_Request* handles) {
    Call<F::Startall> call;
    return start_and_follow(call, count, handles, count, handles);
}

}  // namespace

void install_persistent() {
    with_large_counts<F::Send_init, F::Bsend_init, F::Ssend_init, F::Rsend_init, F::Recv_init>(
        []<F G>() { install<G>(prepare_message<G>); });
    install<F::Psend_init>(prepare_partitioned<F::Psend_init>);
    install<F::Precv_init>(prepare_partitioned<F::Precv_init>);
    install<F::Pready>(pready);
    install<F::Pready_range>(pready_range);
    install<F::Pready_list>(pready_list);
    install<F::Start>(start);
    install<F::Startall>(startall);
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
