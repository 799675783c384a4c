/* A halo exchange with steps of a few microseconds, in which rank 0 works three times as long.
 * Prints the nanoseconds of a step, which has 5.1 MPI calls. The argument is the number of steps.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static volatile double sink;

__attribute__((noinline)) static void work(int count) {
    for (int index = 0; index < count; ++index) {
        sink += index;
    }
}

__attribute__((noinline)) static void exchange(int left, int right) {
    double cells[4] = {0};
    MPI_Request requests[4];
    MPI_Irecv(&cells[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&cells[1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&cells[2], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&cells[3], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv) {
    const long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 200000;
    int rank = 0;
    int size = 0;
    double own = 1;
    double sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const double start = MPI_Wtime();
    for (long step = 0; step < steps; ++step) {
        work(rank == 0 ? 900 : 300);
        exchange((rank + size - 1) % size, (rank + 1) % size);
        if (step % 10 == 0) {
            MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
    }
    if (rank == 0) {
        printf("step %.1f\n", (MPI_Wtime() - start) * 1e9 / (double)steps);
    }
    MPI_Finalize();
    return 0;
}
