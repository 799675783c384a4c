/* Programs for SQL, patterns and scaling studies to look at. */

#include "common.h"

static int value;

FUNCTION static void late_work(void) {
    sleep_ms(40);
    STAY();
}

FUNCTION static void serial_work(void) {
    sleep_ms(1600);
    STAY();
}

/* On three ranks. Each step has a late sender, a late receiver, and a wait at N x N. */
static void waits(void) {
    const int rank = own_rank();
    for (int step = 0; step < 8; ++step) {
        if (rank == 0) {
            late_work();
            MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
            MPI_Ssend(&value, 1, MPI_INT, 2, 1, WORLD);
        } else if (rank == 1) {
            MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        } else {
            sleep_ms(80);
            MPI_Recv(&value, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
            sleep_ms(20);
        }
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

/* On two ranks. */
static void wasteful(void) {
    for (int step = 0; step < 20; ++step) {
        for (int cell = 0; cell < 50; ++cell) {
            if (own_rank() == 0) {
                MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
            } else {
                MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
            }
        }
        MPI_Barrier(WORLD);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

static void amdahl(void) {
    int ranks = 0;
    MPI_Comm_size(WORLD, &ranks);
    if (own_rank() == 0) {
        serial_work();
    }
    MPI_Barrier(WORLD);
    sleep_ms(2000 / ranks);
    MPI_Barrier(WORLD);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {
        {"waits", waits}, {"wasteful", wasteful}, {"amdahl", amdahl}, {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
