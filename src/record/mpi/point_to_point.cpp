// Sends are written before the real call, so that a send that never returns is in the trace.

#include "record/mpi/messages.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;

// Returns whether there is a message.
[[gnu::always_inline]] inline bool write_send(uint64_t time, const Comm& comm, int64_t count,
                                              MPI_Datatype type, int to, int tag) {
    if (!comm.can_address(to) || count < 0 || tag < 0 || is_null(type)) {
        return false;
    }
    write_numbered(time,
                   trace::MpiSend{static_cast<uint32_t>(to), comm.ref, static_cast<uint32_t>(tag),
                                  bytes_of(count, type)},
                   next_on(channel_of(Channel::Kind::Send, comm.ref, to, tag)));
    return true;
}

// OTF2 has no way to take a blocking send back.
[[gnu::cold]] void report_failed_send() {
    static constinit std::atomic<bool> reported = false;
    this_process.report_loss(reported,
                             "a send failed after it was recorded, so later messages with its tag "
                             "may be paired wrongly");
}

[[gnu::always_inline]] inline void note_receive(const Comm& comm, int from, int tag) {
    if (comm.can_address(from) || (from == MPI_ANY_SOURCE && comm.is_recorded())) {
        note_pending(PendingKind::Receive, comm.ref, from, tag);
    }
}

[[gnu::always_inline]] inline void note_send(bool is_written, const Comm& comm, int to, int tag) {
    if (is_written) {
        note_pending(PendingKind::Send, comm.ref, to, tag);
    }
}

[[gnu::always_inline]] inline void write_receive(uint64_t time, const Comm& comm, int result,
                                                 const MPI_Status& status) {
    if (was_delivered(result) && comm.can_address(status.MPI_SOURCE)) {
        write_numbered(time,
                       trace::MpiRecv{static_cast<uint32_t>(status.MPI_SOURCE), comm.ref,
                                      static_cast<uint32_t>(status.MPI_TAG), bytes_in(status)},
                       next_on(channel_of(Channel::Kind::Receive, comm.ref, status.MPI_SOURCE,
                                          status.MPI_TAG)));
    }
}

template <F Send, class Count>
int send(const void* buffer, Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    Call<Send> call;
    const bool is_written = write_send(call.time(), comm_of(comm), count, type, to, tag);
    const int result = call.run(buffer, count, type, to, tag, comm);
    if (is_written && result != MPI_SUCCESS) [[unlikely]] {
        report_failed_send();
    }
    return result;
}

template <F Which, class Count>
int recv(void* buffer, Count count, MPI_Datatype type, int from, int tag, MPI_Comm handle,
         MPI_Status* given) {
    Call<Which> call;
    const Comm comm = comm_of(handle);
    const Status status(given);
    note_receive(comm, from, tag);
    const int result = call.run(buffer, count, type, from, tag, handle, status.get());
    write_receive(call.time(), comm, result, *status.get());
    return result;
}

template <F Which, class Count>
int sendrecv(const void* out, Count out_count, MPI_Datatype out_type, int to, int out_tag, void* in,
             Count in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm handle,
             MPI_Status* given) {
    Call<Which> call;
    const Comm comm = comm_of(handle);
    const Status status(given);
    const bool is_written = write_send(call.time(), comm, out_count, out_type, to, out_tag);
    note_receive(comm, from, in_tag);
    note_send(is_written, comm, to, out_tag);
    const int result = call.run(out, out_count, out_type, to, out_tag, in, in_count, in_type, from,
                                in_tag, handle, status.get());
    write_receive(call.time(), comm, result, *status.get());
    if (is_written && !was_delivered(result)) {
        report_failed_send();
    }
    return result;
}

template <F Which, class Count>
int sendrecv_replace(void* buffer, Count count, MPI_Datatype type, int to, int out_tag, int from,
                     int in_tag, MPI_Comm handle, MPI_Status* given) {
    Call<Which> call;
    const Comm comm = comm_of(handle);
    const Status status(given);
    const bool is_written = write_send(call.time(), comm, count, type, to, out_tag);
    note_receive(comm, from, in_tag);
    note_send(is_written, comm, to, out_tag);
    const int result =
        call.run(buffer, count, type, to, out_tag, from, in_tag, handle, status.get());
    write_receive(call.time(), comm, result, *status.get());
    if (is_written && !was_delivered(result)) {
        report_failed_send();
    }
    return result;
}

// A start that has been written is taken back if the call fails.
[[gnu::always_inline]] inline void remember_or_cancel(uint64_t time, int result,
                                                      const MPI_Request* handle,
                                                      const Request& request) {
    if (result == MPI_SUCCESS) [[likely]] {
        remember(time, *handle, request);
        return;
    }
    for (const uint64_t id : {request.send_id, request.id}) {
        if (id != 0) {
            here().write(time, trace::MpiRequestCancelled{id});
        }
    }
}

// Isend and Irecv have the same arguments but for the buffer's constness, which tells them apart.
template <F Begin, class Buffer, class Count>
[[gnu::flatten]] int immediate(Buffer* buffer, Count count, MPI_Datatype type, int peer, int tag,
                               MPI_Comm comm, MPI_Request* handle) {
    Call<Begin> call;
    Request request = std::is_const_v<Buffer> ? send_request(count, type, peer, tag, comm_of(comm))
                                              : receive_request(peer, tag, comm_of(comm));
    start_message(call.time(), request);
    const int result = call.run(buffer, count, type, peer, tag, comm, handle);
    remember_or_cancel(call.time(), result, handle, request);
    return result;
}

// Returns the one request that stands for both.
Request start_both(uint64_t time, Request send, Request receive, int64_t count, MPI_Datatype type) {
    if (receive.is_receive() && !isendrecv_has_status) {
        receive.has_status = false;
        receive.bytes = bytes_of(count, type);
    }
    start_message(time, send);
    start_message(time, receive);
    receive.send_id = send.id;
    return receive.is_receive() ? receive : send;
}

template <F Which, class Count>
int isendrecv(const void* out, Count out_count, MPI_Datatype out_type, int to, int out_tag,
              void* in, Count in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
              MPI_Request* handle) {
    Call<Which> call;
    const Request request =
        start_both(call.time(), send_request(out_count, out_type, to, out_tag, comm_of(comm)),
                   receive_request(from, in_tag, comm_of(comm)), in_count, in_type);
    const int result = call.run(out, out_count, out_type, to, out_tag, in, in_count, in_type, from,
                                in_tag, comm, handle);
    remember_or_cancel(call.time(), result, handle, request);
    return result;
}

template <F Which, class Count>
int isendrecv_replace(void* buffer, Count count, MPI_Datatype type, int to, int out_tag, int from,
                      int in_tag, MPI_Comm comm, MPI_Request* handle) {
    Call<Which> call;
    const Request request =
        start_both(call.time(), send_request(count, type, to, out_tag, comm_of(comm)),
                   receive_request(from, in_tag, comm_of(comm)), count, type);
    const int result = call.run(buffer, count, type, to, out_tag, from, in_tag, comm, handle);
    remember_or_cancel(call.time(), result, handle, request);
    return result;
}

// A matched probe is where the message is paired, so it counts as the receive's posting.
void write_probed(uint64_t time, MPI_Comm comm, MPI_Message message, const MPI_Status& status) {
    Request request = receive_request(status.MPI_SOURCE, status.MPI_TAG, comm_of(comm));
    if (request.is_receive()) {
        start_message(time, request);
        state.probed_messages.put(message, request);
    }
}

int probe(int from, int tag, MPI_Comm comm, MPI_Status* status) {
    Call<F::Probe> call;
    note_receive(comm_of(comm), from, tag);
    return call.run(from, tag, comm, status);
}

int mprobe(int from, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* given) {
    Call<F::Mprobe> call;
    const Status status(given);
    note_receive(comm_of(comm), from, tag);
    const int result = call.run(from, tag, comm, message, status.get());
    if (result == MPI_SUCCESS) {
        write_probed(call.time(), comm, *message, *status.get());
    }
    return result;
}

int improbe(int from, int tag, MPI_Comm comm, int* found, MPI_Message* message, MPI_Status* given) {
    Poll<F::Improbe> poll;
    const Status status(given);
    const int result = poll.run(from, tag, comm, found, message, status.get());
    poll.finish(result == MPI_SUCCESS && is_set(found),
                [&](uint64_t time) { write_probed(time, comm, *message, *status.get()); });
    return result;
}

int iprobe(int from, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
    Poll<F::Iprobe> poll;
    const int result = poll.run(from, tag, comm, found, status);
    poll.finish(result == MPI_SUCCESS && is_set(found), [](uint64_t /*time*/) {});
    return result;
}

std::optional<Request> take_probed(const MPI_Message* message) {
    return message == nullptr ? std::nullopt : state.probed_messages.take(*message);
}

template <F Which, class Count>
int mrecv(void* buffer, Count count, MPI_Datatype type, MPI_Message* message, MPI_Status* given) {
    Call<Which> call;
    const std::optional<Request> request = take_probed(message);
    const Status status(given);
    const int result = call.run(buffer, count, type, message, status.get());
    if (request && was_delivered(result)) {
        write_numbered(call.time(),
                       trace::MpiIrecv{static_cast<uint32_t>(request->peer), request->comm,
                                       static_cast<uint32_t>(request->tag), bytes_in(*status.get()),
                                       request->id},
                       request->sequence);
    }
    return result;
}

template <F Which, class Count>
int imrecv(void* buffer, Count count, MPI_Datatype type, MPI_Message* message,
           MPI_Request* handle) {
    Call<Which> call;
    const std::optional<Request> request = take_probed(message);
    const int result = call.run(buffer, count, type, message, handle);
    if (result == MPI_SUCCESS) {
        remember(call.time(), *handle, request.value_or(Request{}));
    }
    return result;
}

}  // namespace

void install_point_to_point() {
    with_large_counts<F::Send, F::Bsend, F::Ssend, F::Rsend>([]<F G>() { install<G>(send<G>); });
    with_large_counts<F::Isend, F::Ibsend, F::Issend, F::Irsend, F::Irecv>(
        []<F G>() { install<G>(immediate<G>); });
    with_large_counts<F::Recv>([]<F G>() { install<G>(recv<G>); });
    with_large_counts<F::Sendrecv>([]<F G>() { install<G>(sendrecv<G>); });
    with_large_counts<F::Sendrecv_replace>([]<F G>() { install<G>(sendrecv_replace<G>); });
    with_large_counts<F::Mrecv>([]<F G>() { install<G>(mrecv<G>); });
    with_large_counts<F::Imrecv>([]<F G>() { install<G>(imrecv<G>); });
    with_large_counts<F::Isendrecv>([]<F G>() { install<G>(isendrecv<G>); });
    with_large_counts<F::Isendrecv_replace>([]<F G>() { install<G>(isendrecv_replace<G>); });
    install<F::Probe>(probe);
    install<F::Iprobe>(iprobe);
    install<F::Mprobe>(mprobe);
    install<F::Improbe>(improbe);
    install_timed<F::Buffer_detach>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
