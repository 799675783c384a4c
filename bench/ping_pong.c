/* Prints the nanoseconds that a round trip of 8 bytes takes: four MPI calls, two on each rank.
 * With the argument "self", each rank sends to itself, which takes the other core's latency out.
 * The calls are made at a stack depth of 15. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { WARM_UP = 10000, ROUNDS = 500000, DEPTH = 15 };

__attribute__((noinline)) static void round_trip(int depth, int peer, int sends_first) {
    double payload = 0;
    if (sends_first) {
        MPI_Send(&payload, 1, MPI_DOUBLE, peer, depth, MPI_COMM_WORLD);
    }
    MPI_Recv(&payload, 1, MPI_DOUBLE, peer, depth, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!sends_first) {
        MPI_Send(&payload, 1, MPI_DOUBLE, peer, depth, MPI_COMM_WORLD);
    }
}

__attribute__((noinline)) static double measure(int depth, int peer, int sends_first) {
    if (depth < DEPTH - 1) {
        const volatile double result = measure(depth + 1, peer, sends_first);
        return result;
    }
    double start = 0;
    for (int round = -WARM_UP; round < ROUNDS; ++round) {
        start = round == 0 ? MPI_Wtime() : start;
        round_trip(depth + 1, peer, sends_first);
    }
    return (MPI_Wtime() - start) / ROUNDS * 1e9;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int alone = argc > 1 && strcmp(argv[1], "self") == 0;
    const double nanoseconds = measure(2, alone ? rank : 1 - rank, rank == 0 || alone);
    if (rank == 0) {
        printf("round trip %.1f\n", nanoseconds);
    }
    MPI_Finalize();
    return 0;
}
