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

Comm write_definition(Comm comm, CommOrigin origin, const Comm& parent, int tag,
                      std::string_view members, std::string_view remote_members) {
    comm.ref = trace::CommRef{this_process.new_comm_ref()};
    comm.has_life_events = origin == CommOrigin::Created;
    this_process.define(JournalLines().add(
        layout::word::comm, static_cast<uint32_t>(comm.ref), static_cast<uint64_t>(origin),
        static_cast<uint32_t>(parent.ref), static_cast<uint32_t>(tag), members, remote_members));
    return comm;
}

Comm add(MPI_Comm handle, const Comm& comm) {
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
    comm = add(handle,
               write_definition(comm, origin, parent, tag, members.view(), remote_members.view()));
    if (!comm.is_inter) {
        define_topology(handle, comm);
    }
    return comm;
}

// A copy needs no questions, which MPI does not allow while MPI_Comm_idup is under way.
Comm define_copy(MPI_Comm handle, CommOrigin origin, const Comm& parent) {
    return parent.is_recorded() ? add(handle, write_definition(parent, origin, parent, 0, "=", "="))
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

// For the calls in which only the new members take part. `parent` and `tag` tell it from others
// with the same members.
template <F Create, class... Arguments>
int create_among_members(Call<Create>& call, const Comm& parent, int tag, Arguments... arguments) {
    call.write(trace::MpiCollectiveBegin{});
    const int result = call.run(arguments...);
    const Comm made = result == MPI_SUCCESS
                          ? define(*last_of(arguments...), CommOrigin::Created, parent, tag)
                          : Comm{};
    write_creation(call.time(), made, made);
    return result;
}

int create_group(MPI_Comm parent, MPI_Group group, int tag, MPI_Comm* handle) {
    Call<F::Comm_create_group> call;
    return create_among_members(call, comm_of(parent), tag, parent, group, tag, handle);
}

// The two sides have different parents, so neither can identify it.
template <class... Arguments>
int intercomm_create(Arguments... arguments) {
    Call<F::Intercomm_create> call;
    return create_among_members(call, Comm{}, 0, arguments...);
}

template <F Create, size_t NameIndex, class... Arguments>
int create_from_groups(Arguments... arguments) {
    Call<Create> call;
    const char* name = argument_at<NameIndex>(arguments...);
    const auto tag = static_cast<int>(hash_of(name != nullptr ? name : "") % INT_MAX);
    return create_among_members(call, Comm{}, tag, arguments...);
}

template <F Duplicate, class... Arguments>
int idup(MPI_Comm parent_handle, Arguments... arguments) {
    Call<Duplicate> call;
    const Comm parent = comm_of(parent_handle);
    const uint64_t start = call.time();
    const int result = call.run(parent_handle, arguments...);
    if (result == MPI_SUCCESS) {
        define_copy(*argument_at<sizeof...(Arguments) - 2>(arguments...), CommOrigin::Duplicated,
                    parent);
        Request request = collective_request(trace::CollectiveOp::CreateHandle, parent, {});
        start_collective(start, request);
        remember(call.time(), *last_of(arguments...), request);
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

// They are used again in turn, or a program that prepares its requests in each step would define
// communicators without end.
Comm private_context(const Comm& parent, ContextUse use, uint32_t k) {
    constexpr uint32_t contexts_for_each_use = 1024;
    const uint32_t tag =
        1 + static_cast<uint32_t>(use) * contexts_for_each_use + k % contexts_for_each_use;
    // Only a duplicate has its parent's topology.
    const CommOrigin origin =
        use == ContextUse::Neighbours ? CommOrigin::Duplicated : CommOrigin::Private;
    const uint64_t key = uint64_t{static_cast<uint32_t>(parent.ref)} << 32 | tag;
    return state.private_contexts.find_or_put(key, [&] {
        return write_definition(parent, origin, parent, static_cast<int>(tag), "=", "=");
    });
}

void install_communicators() {
    install_constructors<F::Comm_dup, F::Comm_dup_with_info, F::Comm_create, F::Comm_split,
                         F::Comm_split_type, F::Cart_create, F::Cart_sub, F::Graph_create,
                         F::Dist_graph_create, F::Dist_graph_create_adjacent, F::Intercomm_merge>();
    install<F::Comm_create_group>(create_group);
    install<F::Intercomm_create>(intercomm_create);
    install<F::Comm_create_from_group>(create_from_groups<F::Comm_create_from_group, 1>);
    install<F::Intercomm_create_from_groups>(
        create_from_groups<F::Intercomm_create_from_groups, 4>);
    install<F::Comm_idup>(idup<F::Comm_idup>);
    install<F::Comm_idup_with_info>(idup<F::Comm_idup_with_info>);
    install<F::Comm_free>(release<F::Comm_free>);
    install<F::Comm_disconnect>(release<F::Comm_disconnect>);
    install_timed<F::Comm_spawn, F::Comm_spawn_multiple, F::Comm_accept, F::Comm_connect,
                  F::Comm_join>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
