/* Takes Open MPI's functions from the handle of the library that the argument names, as Julia and
 * ctypes do. Rank 1 waits half a second for rank 0. */
#include <dlfcn.h>

#include "work.h"

int main(int argc, char** argv) {
    void* mpi = dlopen(argv[argc - 1], RTLD_NOW | RTLD_GLOBAL);
    CHECK(mpi != NULL);
    int (*init)(int*, char***) = NULL;
    int (*comm_rank)(void*, int*) = NULL;
    int (*barrier)(void*) = NULL;
    int (*finalize)(void) = NULL;
    *(void**)&init = dlsym(mpi, "MPI_Init");
    *(void**)&comm_rank = dlsym(mpi, "MPI_Comm_rank");
    *(void**)&barrier = dlsym(mpi, "MPI_Barrier");
    *(void**)&finalize = dlsym(mpi, "MPI_Finalize");
    void* world = dlsym(mpi, "ompi_mpi_comm_world");
    int rank = 0;
    init(NULL, NULL);
    comm_rank(world, &rank);
    barrier(world);
    sleep_ms(rank == 0 ? 500 : 0);
    barrier(world);
    return finalize();
}
