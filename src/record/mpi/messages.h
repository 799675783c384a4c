#pragma once

#include "record/mpi/state.h"

// The requests of point-to-point operations. One that has no message is Eventless.
namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

[[gnu::always_inline]] inline Request send_request(int64_t count, MPI_Datatype type, int to,
                                                   int tag, const Comm& comm) {
    if (!comm.can_address(to) || count < 0 || tag < 0) {
        return {};
    }
    return {0, bytes_of(count, type), comm.ref, to, tag, Request::Kind::Send};
}

[[gnu::always_inline]] inline Request receive_request(int from, int tag, const Comm& comm) {
    if (!comm.can_address(from) && !(from == MPI_ANY_SOURCE && comm.is_recorded())) {
        return {};
    }
    return {0, 0, comm.ref, from, tag, Request::Kind::Receive};
}

[[gnu::always_inline]] inline void write_start_of_send(uint64_t time, const Request& request) {
    write_numbered(
        time,
        trace::MpiIsend{static_cast<uint32_t>(request.peer), request.comm,
                        static_cast<uint32_t>(request.tag), request.bytes, request.id},
        next_on(channel_of(Channel::Kind::Send, request.comm, request.peer, request.tag)));
}

// Gives it an id, and writes its start. A partitioned send starts when its last part is ready.
[[gnu::always_inline]] inline void start_message(uint64_t time, Request& request) {
    if (request.kind == Request::Kind::Eventless) {
        return;
    }
    request.id = here().new_request_id();
    if (request.is_receive()) {
        // One with a wildcard gets its number when it ends.
        if (request.peer >= 0 && request.tag >= 0) {
            request.sequence = next_on(
                channel_of(Channel::Kind::Receive, request.comm, request.peer, request.tag));
        }
        here().write(time, trace::MpiIrecvRequest{request.id});
    } else if (request.partitions == 0) {
        write_start_of_send(time, request);
    }
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
