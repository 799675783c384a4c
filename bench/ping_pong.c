/* Prints the nanoseconds that a round trip of 8 bytes takes: four MPI calls, two on each rank.
 * With the argument "self", each rank sends to itself, which takes the other core's latency out. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { WARM_UP = 10000, ROUNDS = 500000 };

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int alone = argc > 1 && strcmp(argv[1], "self") == 0;
    const int peer = alone ? rank : 1 - rank;
    double payload = 0;
    double start = 0;
    for (int round = -WARM_UP; round < ROUNDS; ++round) {
        if (round == 0) {
            start = MPI_Wtime();
        }
        if (rank == 0 || alone) {
            MPI_Send(&payload, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
            MPI_Recv(&payload, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(&payload, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(&payload, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
        }
    }
    if (rank == 0) {
        printf("round trip %.1f\n", (MPI_Wtime() - start) / ROUNDS * 1e9);
    }
    MPI_Finalize();
    return 0;
}
