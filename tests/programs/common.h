#pragma once

#include <mpi.h>

#include "work.h"

#define WORLD MPI_COMM_WORLD

#define REQUIRE(condition)                                                  \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition); \
            MPI_Abort(WORLD, 99);                                           \
        }                                                                   \
    } while (0)

static inline int own_rank(void) {
    int rank = 0;
    MPI_Comm_rank(WORLD, &rank);
    return rank;
}

/* Runs the scenario that the first argument names, between MPI_Init and MPI_Finalize. */
static inline int run_scenario(int argc, char** argv, const Scenario* scenarios) {
    int level = 0;
    const int threaded = strstr(argv[1], "threads") != NULL;
    MPI_Init_thread(&argc, &argv, threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Barrier(WORLD);
    find_scenario(argv[1], scenarios)->run();
    MPI_Finalize();
    return 0;
}
