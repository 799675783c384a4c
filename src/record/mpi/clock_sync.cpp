// The only messages that the recorder sends, and only with --clock-sync.

#include <unistd.h>

#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;

constexpr int round_trips = 20;

// The first rank of each host.
MPI_Comm split_off_leaders() {
    char host[HOST_NAME_MAX + 1] = {};
    ::gethostname(host, HOST_NAME_MAX);
    MPI_Comm neighbours{};
    MPI_Comm leaders{};
    int rank = 0;
    call_library<F::Comm_split>(state.constants.comm_world,
                                static_cast<int>(hash_of(host) % INT_MAX), 0, &neighbours);
    state.ask.Comm_rank(neighbours, &rank);
    call_library<F::Comm_free>(&neighbours);
    call_library<F::Comm_split>(state.constants.comm_world, rank == 0 ? 0 : MPI_UNDEFINED, 0,
                                &leaders);
    return leaders;
}

void send_time(uint64_t time, int to, MPI_Comm comm) {
    call_library<F::Send>(&time, static_cast<int>(sizeof(time)), state.constants.byte, to, 0, comm);
}

uint64_t receive_time(int from, MPI_Comm comm) {
    uint64_t time = 0;
    MPI_Status status;
    call_library<F::Recv>(&time, static_cast<int>(sizeof(time)), state.constants.byte, from, 0,
                          comm, &status);
    return time;
}

// The quickest round trip is the most nearly symmetric.
void ask_first_rank(MPI_Comm leaders) {
    const Clock& clock = this_process.clock();
    uint64_t shortest = UINT64_MAX;
    uint64_t own = 0;
    uint64_t reference = 0;
    for (int trip = 0; trip < round_trips; ++trip) {
        const uint64_t start = clock.now();
        send_time(start, 0, leaders);
        const uint64_t answer = receive_time(0, leaders);
        if (const uint64_t length = clock.now() - start; length < shortest) {
            shortest = length;
            own = start + length / 2;
            reference = answer;
        }
    }
    this_process.define(JournalLines().add(layout::word::sync, own, reference));
}

}  // namespace

void measure_clock_offsets() {
    MPI_Comm leaders = split_off_leaders();
    if (leaders == state.constants.comm_null) {
        return;
    }
    int size = 0;
    state.ask.Comm_size(leaders, &size);
    if (state.world.rank != 0) {
        ask_first_rank(leaders);
    }
    for (int trip = round_trips; state.world.rank == 0 && trip < size * round_trips; ++trip) {
        receive_time(trip / round_trips, leaders);
        send_time(this_process.clock().now(), trip / round_trips, leaders);
    }
    call_library<F::Comm_free>(&leaders);
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
