#pragma once

#include "record/mpi/requests.h"
#include "record/mpi/world.h"
#include "record/mpi/wrapper.h"
#include "record/system/handle_table.h"
#include "trace/refs.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

// Calls X(name) for the functions that the wrappers ask things of. None of them communicates.
// clang-format off
#define WAITSCOPE_MPI_QUERIES(X) \
    X(Comm_rank) X(Comm_size) X(Comm_remote_size) X(Comm_test_inter) X(Comm_group) \
    X(Comm_remote_group) X(Group_size) X(Group_translate_ranks) X(Group_free) X(Type_size_x) \
    X(Test_cancelled) X(Error_class) X(Query_thread) X(Topo_test) X(Cartdim_get) X(Cart_get) \
    X(Graph_neighbors_count) X(Graph_neighbors) X(Dist_graph_neighbors_count) \
    X(Dist_graph_neighbors) X(Group_rank)
// clang-format on

struct Queries {
#define WAITSCOPE_QUERY(name) decltype(::PMPI_##name)* name;
    WAITSCOPE_MPI_QUERIES(WAITSCOPE_QUERY)
#undef WAITSCOPE_QUERY
    int (*Group_from_session_pset)(MPI_Session, const char*, MPI_Group*);  // Null before MPI 4.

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

// What the analysis pairs in order.
struct Channel {
    enum class Kind : uint32_t {
        Send,
        Receive,
        Collective,
        NonBlocking,
        Window,
        File,
        PartitionedSend,
        PartitionedReceive,
        PersistentCollective
    };

    Kind kind;
    uint32_t ref;
    int peer = 0;
    int tag = 0;

    bool operator==(const Channel&) const = default;
};

struct Window {
    trace::WindowRef ref{};
    Comm comm;
    trace::GroupRef exposed_to{};
    trace::GroupRef accessed{};
    uint64_t first_open = 0;  // The operations that are not yet complete.
    uint64_t end_of_open = 0;
};

struct OpenFile {
    trace::IoHandleRef ref{};
    Comm comm;
};

struct State {
    Constants constants{};
    Queries ask{};
    Comm world;
    World all_ranks;
    bool numbers_channels = false;
    HandleTable<MPI_Comm, Comm> comms;
    RequestTable requests;
    HandleTable<MPI_Message, Request> probed_messages;
    HandleTable<MPI_Win, Window> windows;
    HandleTable<MPI_File, OpenFile> files;
    HandleTable<Channel, uint32_t> channels;
    HandleTable<uint64_t, Comm> private_contexts;

    void share_between_threads();
};

extern constinit State state;

// Defines a communicator that no wrapped call has made, when it is first used.
Comm discover(MPI_Comm handle);

void define_topology(MPI_Comm handle, const Comm& comm);

enum class ContextUse : uint8_t { Partitioned, Collective, Neighbours };

// MPI pairs a partitioned message or a persistent collective when it is prepared, not each time
// that it is started. So in the trace the k-th one on `parent` has a communicator to itself.
Comm private_context(const Comm& parent, ContextUse use, uint32_t k);

[[gnu::always_inline]] inline Comm comm_of(MPI_Comm handle) {
    if (handle == state.constants.comm_world) {
        return state.world;
    }
    const std::optional<Comm> known = state.comms.find(handle);
    return known ? *known : discover(handle);
}

// The world ranks of a group, as the journal has them. False if one is outside the world.
bool list_world_ranks(MPI_Group group, Text& list);

// Ranks cross a window's borders at different points of their exchanges. So with --window, all
// that is paired in order carries its number, which counts what was not recorded too.
[[gnu::always_inline]] inline uint32_t next_on(const Channel& channel) {
    return state.numbers_channels ? state.channels.increment(channel) : no_sequence;
}

template <class Event>
[[gnu::always_inline]] inline void write_numbered(uint64_t time, const Event& event,
                                                  uint32_t sequence) {
    if (sequence == no_sequence) [[likely]] {
        here().write(time, event);
    } else {
        const trace::Attribute attribute{trace::attribute_ref::sequence,
                                         {trace::ValueType::Uint32, sequence}};
        here().write(time, event, {&attribute, 1});
    }
}

inline Channel channel_of(Channel::Kind kind, trace::CommRef comm, int peer = 0, int tag = 0) {
    return {kind, static_cast<uint32_t>(comm), peer, tag};
}

void write_end_of_collective_or_file(uint64_t time, const Request& request);

// The end of anything but a receive, which needs its status.
[[gnu::always_inline]] inline void write_end_of(uint64_t time, const Request& request) {
    if (request.kind == Request::Kind::Send) {
        here().write(time, trace::MpiIsendComplete{request.id});
    } else {
        write_end_of_collective_or_file(time, request);
    }
}

// Every request that a wrapped call gives the program is remembered, even if it has no events, so
// that a wait on any other is known to hide something.
[[gnu::always_inline]] inline void remember(uint64_t time, MPI_Request handle,
                                            const Request& request = {}) {
    state.requests.add(handle, request,
                       [&](const Request& earlier) { write_end_of(time, earlier); });
}

using PendingKind = trace::pending::Kind;

// Wildcards are negative in every MPI.
[[gnu::always_inline]] inline void note_pending(PendingKind kind, trace::CommRef comm,
                                                int peer = -1, int tag = -1) {
    const auto or_any = [](int value) {
        return value < 0 ? trace::pending::any : static_cast<uint32_t>(value);
    };
    here().note_pending({kind, static_cast<uint32_t>(comm), or_any(peer), or_any(tag)});
}

// The program's status, or one of ours in place of MPI_STATUS_IGNORE.
class Status {
public:
    explicit Status(MPI_Status* given) : status_(given == MPI_STATUS_IGNORE ? &own_ : given) {}
    Status(const Status&) = delete;
    Status& operator=(const Status&) = delete;

    MPI_Status* get() const { return status_; }

private:
    MPI_Status own_;
    MPI_Status* status_;
};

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
