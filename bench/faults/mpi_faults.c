#include <mpi.h>

#include "faults.h"

#define WORLD MPI_COMM_WORLD

static int rank;
static int ranks;

WORK(solve)
WORK(output)
WORK(chemistry)
WORK(radiation)

static void sum_up(void) {
    double value = 0;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

/* One rank has `extra` more than the others, unless the fault is cured. */
static double share_of(double each, double extra, int heavy_rank) {
    if (is_cured) {
        return each + extra / ranks;
    }
    return rank == heavy_rank ? each + extra : each;
}

static void imbalance(int step) {
    (void)step;
    solve(share_of(80, 120, 1));
    sum_up();
}

static void moving(int step) {
    solve(share_of(80, 120, step % ranks));
    sum_up();
}

static void serial(int step) {
    (void)step;
    solve(80);
    sum_up();
    output(share_of(0, 120, 0));
    MPI_Barrier(WORLD);
}

static void pipeline(int step) {
    (void)step;
    const int blocks = is_cured ? 8 : 1;
    double edge = 0;
    for (int block = 0; block < blocks; ++block) {
        if (rank > 0) {
            MPI_Recv(&edge, 1, MPI_DOUBLE, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
        }
        solve(120.0 / blocks);
        if (rank < ranks - 1) {
            MPI_Send(&edge, 1, MPI_DOUBLE, rank + 1, 0, WORLD);
        }
    }
    sum_up();
}

/* No collective keeps the ranks in step, and the messages are too large to be sent eagerly. */
static void ring(int step) {
    (void)step;
    enum { VALUES = 16384 };
    static double edges[2][VALUES];
    MPI_Request requests[2];
    solve(share_of(80, 120, ranks - 1));
    MPI_Irecv(edges[0], VALUES, MPI_DOUBLE, (rank + ranks - 1) % ranks, 0, WORLD, &requests[0]);
    MPI_Isend(edges[1], VALUES, MPI_DOUBLE, (rank + 1) % ranks, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Two loads offset each other, so balancing the larger one alone is a loss. */
static void offset(int step) {
    (void)step;
    const int is_low = rank < ranks / 2;
    chemistry(is_cured ? 110 : (is_low ? 200 : 20));
    radiation(is_low ? 20 : 160);
    sum_up();
}

/* Its fault is the launcher's. */
static void even(int step) {
    (void)step;
    solve(120);
    sum_up();
}

int main(int argc, char** argv) {
    const Fault faults[] = {{"imbalance", imbalance}, {"moving", moving}, {"serial", serial},
                            {"pipeline", pipeline},   {"ring", ring},     {"offset", offset},
                            {"even", even},           {NULL, NULL}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    MPI_Barrier(WORLD);
    double seconds = run_steps(argc, argv, faults);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    if (rank == 0) {
        printf("Loop time of %f\n", seconds);
    }
    MPI_Finalize();
    return 0;
}
