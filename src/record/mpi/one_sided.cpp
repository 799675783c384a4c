#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;
using Op = trace::CollectiveOp;

constexpr uint32_t syncs_processes = 1;
constexpr uint32_t syncs_both = 3;  // And memory.
constexpr uint32_t all_ranks = UINT32_MAX;

constinit std::atomic<uint32_t> window_count = 0;
constinit HandleTable<uint64_t, uint32_t> group_refs{true};

trace::GroupRef ref_of(MPI_Group group) {
    static constinit uint32_t count = 0;
    Text members;
    list_world_ranks(group, members);
    return trace::GroupRef{group_refs.find_or_put(hash_of(members.view()), [&] {
        this_process.define(JournalLines().add(layout::word::group, count, members.view()));
        return count++;
    })};
}

void end_collective(uint64_t time, Op op, const Window& window) {
    write_numbered(time, trace::RmaCollectiveEnd{op, syncs_both, window.ref, trace::no_root, 0, 0},
                   next_on({Channel::Kind::Window, static_cast<uint32_t>(window.ref)}));
}

// A window's operations are all taken to end with its next synchronisation, whatever their targets.
void complete_operations(uint64_t time, MPI_Win handle) {
    state.windows.update(handle, [&](Window& window) {
        for (; window.first_open < window.end_of_open; ++window.first_open) {
            here().write(time, trace::RmaOpCompleteNonBlocking{window.ref, window.first_open});
        }
    });
}

template <F Create, Op Operation, size_t CommIndex, class... Arguments>
int create_window(Arguments... arguments) {
    Call<Create> call;
    const uint64_t start = call.time();
    const Comm comm = comm_of(argument_at<CommIndex>(arguments...));
    if (comm.is_recorded()) {
        note_pending(PendingKind::Collective, comm.ref);
    }
    const int result = call.run(arguments...);
    if (result == MPI_SUCCESS && comm.is_recorded()) {
        const Window window{trace::WindowRef{window_count++}, comm};
        this_process.define(JournalLines().add(layout::word::window,
                                               static_cast<uint32_t>(window.ref),
                                               static_cast<uint32_t>(comm.ref)));
        state.windows.put(*last_of(arguments...), window);
        here().write(start, trace::RmaCollectiveBegin{});
        call.write(trace::RmaWinCreate{window.ref});
        end_collective(call.time(), Operation, window);
    }
    return result;
}

void begin_collective(uint64_t time, const std::optional<Window>& window) {
    if (window) {
        here().write(time, trace::RmaCollectiveBegin{});
        note_pending(PendingKind::Collective, window->comm.ref);
    }
}

int free_window(MPI_Win* handle) {
    Call<F::Win_free> call;
    const std::optional<Window> window =
        handle == nullptr ? std::nullopt : state.windows.take(*handle);
    begin_collective(call.time(), window);
    const int result = call.run(handle);
    if (window) {
        call.write(trace::RmaWinDestroy{window->ref});
        end_collective(call.time(), Op::DestroyHandle, *window);
    }
    return result;
}

int fence(int assertions, MPI_Win handle) {
    Call<F::Win_fence> call;
    const std::optional<Window> window = state.windows.find(handle);
    begin_collective(call.time(), window);
    const int result = call.run(assertions, handle);
    if (window) {
        complete_operations(call.time(), handle);
        end_collective(call.time(), Op::Barrier, *window);
    }
    return result;
}

// Epochs are paired in order and have no numbers, so a window in time would pair them wrongly.
void write_group_sync(uint64_t time, MPI_Win handle, trace::GroupRef Window::*group,
                      uint32_t level) {
    if (const std::optional<Window> window = state.windows.find(handle);
        window && !state.numbers_channels) {
        here().write(time, trace::RmaGroupSync{level, window->ref, *window.*group});
    }
}

template <F Open, trace::GroupRef Window::*Group>
int open_epoch(MPI_Group group, int assertions, MPI_Win handle) {
    Call<Open> call;
    const int result = call.run(group, assertions, handle);
    if (result == MPI_SUCCESS && state.windows.find(handle)) {
        const trace::GroupRef ref = ref_of(group);
        state.windows.update(handle, [&](Window& window) { window.*Group = ref; });
        write_group_sync(call.time(), handle, Group, syncs_processes);
    }
    return result;
}

template <F Close, trace::GroupRef Window::*Group>
int close_epoch(MPI_Win handle) {
    Call<Close> call;
    const int result = call.run(handle);
    if (result == MPI_SUCCESS) {
        if constexpr (Close == F::Win_complete) {
            complete_operations(call.time(), handle);
        }
        write_group_sync(call.time(), handle, Group, syncs_both);
    }
    return result;
}

int test_epoch(MPI_Win handle, int* done) {
    Poll<F::Win_test> poll;
    const int result = poll.run(handle, done);
    poll.finish(result == MPI_SUCCESS && is_set(done), [&](uint64_t time) {
        write_group_sync(time, handle, &Window::exposed_to, syncs_both);
    });
    return result;
}

std::optional<Window> window_with(MPI_Win handle, int target) {
    const std::optional<Window> window = state.windows.find(handle);
    return window && window->comm.can_address(target) ? window : std::nullopt;
}

int lock(int type, int target, int assertions, MPI_Win handle) {
    Call<F::Win_lock> call;
    if (const std::optional<Window> window = window_with(handle, target)) {
        const trace::LockType kind =
            type == MPI_LOCK_EXCLUSIVE ? trace::LockType::Exclusive : trace::LockType::Shared;
        call.write(trace::RmaRequestLock{window->ref, static_cast<uint32_t>(target), 0, kind});
    }
    return call.run(type, target, assertions, handle);
}

int lock_all(int assertions, MPI_Win handle) {
    Call<F::Win_lock_all> call;
    if (const std::optional<Window> window = state.windows.find(handle)) {
        call.write(trace::RmaRequestLock{window->ref, all_ranks, 0, trace::LockType::Shared});
    }
    return call.run(assertions, handle);
}

template <F Flush, class... Arguments>
int flush(Arguments... arguments) {
    Call<Flush> call;
    MPI_Win handle = last_of(arguments...);
    const int result = call.run(arguments...);
    complete_operations(call.time(), handle);
    if constexpr (Flush == F::Win_unlock) {
        const int target = argument_at<0>(arguments...);
        if (const std::optional<Window> window = window_with(handle, target)) {
            call.write(trace::RmaReleaseLock{window->ref, static_cast<uint32_t>(target), 0});
        }
    } else if constexpr (Flush == F::Win_unlock_all) {
        if (const std::optional<Window> window = state.windows.find(handle)) {
            call.write(trace::RmaReleaseLock{window->ref, all_ranks, 0});
        }
    }
    return result;
}

enum class Motion : uint8_t { Put, Get, Accumulate, GetAccumulate, FetchAndOp, CompareAndSwap };

struct RemoteAccess {
    MPI_Win window;
    int target;
    uint64_t sent;
    uint64_t received;
};

// The request-based calls have one more argument at the end, which changes none of these places.
template <Motion M, class... Arguments>
RemoteAccess access_of(Arguments... arguments) {
    if constexpr (M == Motion::FetchAndOp) {
        const uint64_t bytes = bytes_of(1, argument_at<2>(arguments...));
        return {last_of(arguments...), argument_at<3>(arguments...), bytes, bytes};
    } else if constexpr (M == Motion::CompareAndSwap) {
        const uint64_t bytes = bytes_of(1, argument_at<3>(arguments...));
        return {last_of(arguments...), argument_at<4>(arguments...), 2 * bytes, bytes};
    } else if constexpr (M == Motion::GetAccumulate) {
        const bool only_gets = argument_at<10>(arguments...) == state.constants.no_op;
        return {
            argument_at<11>(arguments...), argument_at<6>(arguments...),
            only_gets ? 0 : bytes_of(argument_at<1>(arguments...), argument_at<2>(arguments...)),
            bytes_of(argument_at<4>(arguments...), argument_at<5>(arguments...))};
    } else {
        const uint64_t bytes = bytes_of(argument_at<1>(arguments...), argument_at<2>(arguments...));
        constexpr size_t window = M == Motion::Accumulate ? 8 : 7;
        return {argument_at<window>(arguments...), argument_at<3>(arguments...),
                M == Motion::Get ? 0 : bytes, M == Motion::Get ? bytes : 0};
    }
}

void write_access(uint64_t time, Motion motion, const RemoteAccess& access) {
    constexpr uint8_t accumulate = 0;
    constexpr uint8_t compare_and_swap = 3;
    constexpr uint8_t fetch_and_accumulate = 7;
    state.windows.update(access.window, [&](Window& window) {
        if (!window.comm.can_address(access.target)) {
            return;
        }
        const auto target = static_cast<uint32_t>(access.target);
        const uint64_t id = window.end_of_open++;
        if (motion == Motion::Put) {
            here().write(time, trace::RmaPut{window.ref, target, access.sent, id});
        } else if (motion == Motion::Get) {
            here().write(time, trace::RmaGet{window.ref, target, access.received, id});
        } else {
            const uint8_t fetching =
                motion == Motion::CompareAndSwap ? compare_and_swap : fetch_and_accumulate;
            here().write(time,
                         trace::RmaAtomic{window.ref, target,
                                          motion == Motion::Accumulate ? accumulate : fetching,
                                          access.sent, access.received, id});
        }
    });
}

template <F Move, Motion M, class... Arguments>
int move_data(Arguments... arguments) {
    Call<Move> call;
    const uint64_t start = call.time();
    const int result = call.run(arguments...);
    if (result == MPI_SUCCESS) {
        write_access(start, M, access_of<M>(arguments...));
        if constexpr (std::is_same_v<decltype(last_of(arguments...)), MPI_Request*>) {
            remember(call.time(), *last_of(arguments...));
        }
    }
    return result;
}

template <Motion M, F... Moves>
void install_motion() {
    with_large_counts<Moves...>([]<F G>() { install<G>(move_data<G, M>); });
}

template <F... Flushes>
void install_flushes() {
    (install<Flushes>(flush<Flushes>), ...);
}

}  // namespace

void install_one_sided() {
    with_large_counts<F::Win_create>(
        []<F G>() { install<G>(create_window<G, Op::CreateHandle, 4>); });
    with_large_counts<F::Win_allocate, F::Win_allocate_shared>(
        []<F G>() { install<G>(create_window<G, Op::CreateHandleAndAllocate, 3>); });
    install<F::Win_create_dynamic>(create_window<F::Win_create_dynamic, Op::CreateHandle, 1>);
    install<F::Win_free>(free_window);
    install<F::Win_fence>(fence);
    install<F::Win_post>(open_epoch<F::Win_post, &Window::exposed_to>);
    install<F::Win_start>(open_epoch<F::Win_start, &Window::accessed>);
    install<F::Win_wait>(close_epoch<F::Win_wait, &Window::exposed_to>);
    install<F::Win_complete>(close_epoch<F::Win_complete, &Window::accessed>);
    install<F::Win_test>(test_epoch);
    install<F::Win_lock>(lock);
    install<F::Win_lock_all>(lock_all);
    install_flushes<F::Win_unlock, F::Win_unlock_all, F::Win_flush, F::Win_flush_all,
                    F::Win_flush_local, F::Win_flush_local_all>();
    install_timed<F::Win_sync>();
    install_motion<Motion::Put, F::Put, F::Rput>();
    install_motion<Motion::Get, F::Get, F::Rget>();
    install_motion<Motion::Accumulate, F::Accumulate, F::Raccumulate>();
    install_motion<Motion::GetAccumulate, F::Get_accumulate, F::Rget_accumulate>();
    install<F::Fetch_and_op>(move_data<F::Fetch_and_op, Motion::FetchAndOp>);
    install<F::Compare_and_swap>(move_data<F::Compare_and_swap, Motion::CompareAndSwap>);
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
