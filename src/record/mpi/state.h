#pragma once

#include "record/core/thread_recorder.h"
#include "record/mpi/abi.h"
#include "record/mpi/handle_table.h"
#include "trace/refs.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

// Calls X(name) for the functions that the wrappers ask things of. None of them communicates.
// clang-format off
#define WAITSCOPE_MPI_QUERIES(X) \
    X(Comm_rank) X(Comm_size) X(Comm_remote_size) X(Comm_test_inter) X(Comm_group) \
    X(Comm_remote_group) X(Group_size) X(Group_translate_ranks) X(Group_free) X(Type_size_x) \
    X(Test_cancelled) X(Error_class) X(Query_thread)
// clang-format on

struct Queries {
#define WAITSCOPE_QUERY(name) decltype(::PMPI_##name)* name;
    WAITSCOPE_MPI_QUERIES(WAITSCOPE_QUERY)
#undef WAITSCOPE_QUERY

    bool load();
};

struct Comm {
    trace::CommRef ref{UINT32_MAX};
    int rank = 0;
    int size = 0;
    int peers = 0;  // How many ranks it can address; 0 if its messages are not recorded.
    bool is_inter = false;
    bool has_life_events = false;

    bool is_recorded() const { return peers > 0; }
    bool can_address(int peer) const { return peer >= 0 && peer < peers; }
};

// A send or a receive that has a handle.
struct Request {
    uint64_t id = 0;  // 0 while a persistent request is inactive.
    uint64_t bytes = 0;
    trace::CommRef comm{};
    int peer = 0;
    int tag = 0;
    bool is_send = false;
    bool is_persistent = false;
    bool may_be_cancelled = false;
};

struct State {
    Constants constants{};
    Queries ask{};
    Comm world;
    HandleTable<MPI_Comm, Comm> comms;
    HandleTable<MPI_Request, Request> requests;
    HandleTable<MPI_Message, Request> probed_messages;
};

extern constinit State state;

// Defines a communicator that no wrapped call has made, when it is first used.
Comm discover(MPI_Comm handle);

inline Comm comm_of(MPI_Comm handle) {
    if (handle == state.constants.comm_world) {
        return state.world;
    }
    const std::optional<Comm> known = state.comms.find(handle);
    return known ? *known : discover(handle);
}

using PendingKind = trace::pending::Kind;

// Wildcards are negative in every MPI.
[[gnu::always_inline]] inline void note_pending(PendingKind kind, trace::CommRef comm,
                                                int peer = -1, int tag = -1) {
    const auto or_any = [](int value) {
        return value < 0 ? trace::pending::any : static_cast<uint32_t>(value);
    };
    this_thread.note({kind, static_cast<uint32_t>(comm), or_any(peer), or_any(tag)});
}

inline bool is_null(MPI_Datatype type) {
    return type == MPI_Datatype{} || type == state.constants.datatype_null;
}

// Asks MPI nothing about a null type, which is legal where no data moves.
inline uint64_t bytes_of(int64_t count, MPI_Datatype type) {
    MPI_Count size = 0;
    if (count > 0 && !is_null(type)) {
        state.ask.Type_size_x(type, &size);
    }
    return size > 0 ? static_cast<uint64_t>(count) * size : 0;
}

// A message that was too long for its buffer has been received all the same.
inline bool was_delivered(int result) {
    int error_class = result;
    if (result != MPI_SUCCESS) [[unlikely]] {
        state.ask.Error_class(result, &error_class);
    }
    return error_class == MPI_SUCCESS || error_class == MPI_ERR_TRUNCATE;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
