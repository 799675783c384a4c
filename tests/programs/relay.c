/* Each rank in turn is late for the next one. Prints how long each has truly waited. */
#include "common.h"

enum { TURNS = 12, DELAY_MS = 400 };

static double now(void) {
    return milliseconds_on(CLOCK_MONOTONIC) / 1000;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const int rank = own_rank();
    int ranks = 0;
    MPI_Comm_size(WORLD, &ranks);
    double waited = 0;
    for (int turn = 0; turn < TURNS; ++turn) {
        const int late = turn % ranks;
        double sent = 0;
        MPI_Barrier(WORLD);
        if (rank == late) {
            sleep_ms(DELAY_MS);
            sent = now();
            MPI_Send(&sent, 1, MPI_DOUBLE, (late + 1) % ranks, 0, WORLD);
        } else if (rank == (late + 1) % ranks) {
            const double start = now();
            MPI_Recv(&sent, 1, MPI_DOUBLE, late, 0, WORLD, MPI_STATUS_IGNORE);
            waited += sent > start ? sent - start : 0;
        }
    }
    printf("%d %f\n", rank, waited);
    MPI_Finalize();
    return 0;
}
