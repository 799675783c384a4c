// Each rank writes down how a communicator came about. Which of the ranks' communicators are the
// same one is worked out after the run, so no message is needed here.

#include "record/mpi/transfers.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;
using layout::CommOrigin;

bool list_and_free(MPI_Group group, Text& list) {
    const bool all_known = list_world_ranks(group, list);
    state.ask.Group_free(&group);
    return all_known;
}

Comm add(MPI_Comm handle, Comm comm, CommOrigin origin, const Comm& parent, int tag,
         std::string_view members, std::string_view remote_members) {
    comm.ref = trace::CommRef{this_process.new_comm_ref()};
    comm.has_life_events = origin == CommOrigin::Created;
    this_process.define(JournalLines().add(
        layout::word::comm, static_cast<uint32_t>(comm.ref), static_cast<uint64_t>(origin),
        static_cast<uint32_t>(parent.ref), static_cast<uint32_t>(tag), members, remote_members));
    state.comms.put(handle, comm);
    return comm;
}

Comm add_unrecorded(MPI_Comm handle) {
    static constinit std::atomic<bool> reported = false;
    this_process.report_loss(reported,
                             "messages to spawned or connected processes are not recorded");
    state.comms.put(handle, {});
    return {};
}

// Neighbourhood collectives need it.
void define_grid(MPI_Comm handle, const Comm& comm) {
    constexpr int most_dimensions = 32;
    int topology = MPI_UNDEFINED;
    int dimensions = 0;
    state.ask.Topo_test(handle, &topology);
    if (topology != MPI_CART || state.ask.Cartdim_get(handle, &dimensions) != MPI_SUCCESS ||
        dimensions == 0 || dimensions > most_dimensions) {
        return;
    }
    int sizes[most_dimensions];
    int periods[most_dimensions];
    int coordinates[most_dimensions];
    state.ask.Cart_get(handle, dimensions, sizes, periods, coordinates);
    JournalLines line;
    line.begin(layout::word::grid);
    line.field(static_cast<uint32_t>(comm.ref));
    for (int dimension = 0; dimension < dimensions; ++dimension) {
        line.field(sizes[dimension]);
        line.field(periods[dimension] != 0 ? 1 : 0);
    }
    this_process.define(line.end());
}

Comm define(MPI_Comm handle, CommOrigin origin, const Comm& parent, int tag) {
    if (handle == MPI_Comm{} || handle == state.constants.comm_null) {
        return {};
    }
    Comm comm;
    int is_inter = 0;
    state.ask.Comm_test_inter(handle, &is_inter);
    state.ask.Comm_rank(handle, &comm.rank);
    state.ask.Comm_size(handle, &comm.size);
    comm.is_inter = is_inter != 0;
    comm.peers = comm.size;

    Text members;
    Text remote_members;
    MPI_Group group{};
    state.ask.Comm_group(handle, &group);
    bool all_known = list_and_free(group, members);
    if (comm.is_inter) {
        state.ask.Comm_remote_size(handle, &comm.peers);
        state.ask.Comm_remote_group(handle, &group);
        all_known = list_and_free(group, remote_members) && all_known;
    }
    if (!all_known) {
        return add_unrecorded(handle);
    }
    comm = add(handle, comm, origin, parent, tag, members.view(), remote_members.view());
    if (!comm.is_inter) {
        define_grid(handle, comm);
    }
    return comm;
}

// A copy needs no questions, which MPI does not allow while MPI_Comm_idup is under way.
Comm define_copy(MPI_Comm handle, CommOrigin origin, const Comm& parent) {
    return parent.is_recorded() ? add(handle, parent, origin, parent, 0, "=", "=")
                                : add_unrecorded(handle);
}

// Creation is a collective over `among`, which is the parent unless only the new members take part.
void write_creation(uint64_t time, const Comm& made, const Comm& among) {
    if (made.is_recorded()) {
        here().write(time, trace::CommCreate{made.ref});
    }
    const trace::CommRef ref = among.is_recorded() ? among.ref : trace::CommRef{layout::self_comm};
    write_numbered(
        time, trace::MpiCollectiveEnd{trace::CollectiveOp::CreateHandle, ref, trace::no_root, 0, 0},
        next_on(channel_of(Channel::Kind::Collective, ref)));
}

template <F Create, class... Arguments>
int create(MPI_Comm parent_handle, Arguments... arguments) {
    Call<Create> call;
    const Comm parent = comm_of(parent_handle);
    call.write(trace::MpiCollectiveBegin{});
    if (parent.is_recorded()) {
        note_pending(PendingKind::Collective, parent.ref);
    }
    const int result = call.run(parent_handle, arguments...);
    Comm made;
    if (result == MPI_SUCCESS) {
        constexpr bool is_copy = Create == F::Comm_dup || Create == F::Comm_dup_with_info;
        MPI_Comm handle = *last_of(arguments...);
        made = is_copy ? define_copy(handle, CommOrigin::Created, parent)
                       : define(handle, CommOrigin::Created, parent, 0);
    }
    write_creation(call.time(), made, parent);
    return result;
}

int create_group(MPI_Comm parent_handle, MPI_Group group, int tag, MPI_Comm* handle) {
    Call<F::Comm_create_group> call;
    const Comm parent = comm_of(parent_handle);
    call.write(trace::MpiCollectiveBegin{});
    const int result = call.run(parent_handle, group, tag, handle);
    const Comm made =
        result == MPI_SUCCESS ? define(*handle, CommOrigin::Created, parent, tag) : Comm{};
    write_creation(call.time(), made, made);
    return result;
}

// The two sides have different parents, so neither can identify it.
int intercomm_create(MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag,
                     MPI_Comm* handle) {
    Call<F::Intercomm_create> call;
    call.write(trace::MpiCollectiveBegin{});
    const int result = call.run(local, leader, bridge, remote_leader, tag, handle);
    const Comm made =
        result == MPI_SUCCESS ? define(*handle, CommOrigin::Created, Comm{}, 0) : Comm{};
    write_creation(call.time(), made, made);
    return result;
}

int idup(MPI_Comm parent_handle, MPI_Comm* handle, MPI_Request* request) {
    Call<F::Comm_idup> call;
    const Comm parent = comm_of(parent_handle);
    const uint64_t start = call.time();
    const int result = call.run(parent_handle, handle, request);
    if (result == MPI_SUCCESS) {
        define_copy(*handle, CommOrigin::Duplicated, parent);
    }
    if (result == MPI_SUCCESS && parent.is_recorded()) {
        start_collective(start, call.time(), *request, trace::CollectiveOp::CreateHandle, parent,
                         {});
    }
    return result;
}

template <F Release>
int release(MPI_Comm* handle) {
    Call<Release> call;
    MPI_Comm released = handle == nullptr ? MPI_Comm{} : *handle;
    const Comm comm = state.comms.find(released).value_or(Comm{});
    if (comm.has_life_events) {
        call.write(trace::MpiCollectiveBegin{});
    }
    // Attribute callbacks may use the communicator once more, so it is forgotten afterwards.
    const int result = call.run(handle);
    if (result == MPI_SUCCESS) {
        state.comms.take_if(released, [&](const Comm& now) { return now.ref == comm.ref; });
    }
    if (comm.has_life_events) {
        call.write(trace::CommDestroy{comm.ref});
        write_numbered(call.time(),
                       trace::MpiCollectiveEnd{trace::CollectiveOp::DestroyHandle, comm.ref,
                                               trace::no_root, 0, 0},
                       next_on(channel_of(Channel::Kind::Collective, comm.ref)));
    }
    return result;
}

template <F... Creates>
void install_constructors() {
    (install<Creates>(create<Creates>), ...);
}

}  // namespace

Comm discover(MPI_Comm handle) {
    return define(handle, CommOrigin::Found, Comm{}, 0);
}

void install_communicators() {
    install_constructors<F::Comm_dup, F::Comm_dup_with_info, F::Comm_create, F::Comm_split,
                         F::Comm_split_type, F::Cart_create, F::Cart_sub, F::Graph_create,
                         F::Dist_graph_create, F::Dist_graph_create_adjacent, F::Intercomm_merge>();
    install<F::Comm_create_group>(create_group);
    install<F::Intercomm_create>(intercomm_create);
    install<F::Comm_idup>(idup);
    install<F::Comm_free>(release<F::Comm_free>);
    install<F::Comm_disconnect>(release<F::Comm_disconnect>);
    install_timed<F::Comm_spawn, F::Comm_spawn_multiple, F::Comm_accept, F::Comm_connect,
                  F::Comm_join>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
