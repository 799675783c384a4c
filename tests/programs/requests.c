/* Less usual ways with requests, topologies and the library's functions. */
#include "common.h"

static int data[3];

/* Three ranks, of which rank 0 is half a second late. Only rank 1 receives from it. */
static void graph(void) {
    const int rank = own_rank();
    const int source = rank - 1;
    const int target = rank + 1;
    const int weight = 1;
    MPI_Comm chain;
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, &source, &weight, rank < 2, &target, &weight,
                                   MPI_INFO_NULL, 0, &chain);
    sleep_ms(rank == 0 ? 500 : 0);
    MPI_Neighbor_allgather(&data[0], 1, MPI_INT, &data[1], 1, MPI_INT, chain);
    sleep_ms(rank == 2 ? 500 : 0);
}

enum { MANY = 2000 };

/* The messages arrive in another order than that of the requests. */
static void wait_any(void) {
    static MPI_Request requests[MANY];
    static int values[MANY];
    for (int index = 0; index < MANY; ++index) {
        MPI_Irecv(&values[index], 1, MPI_INT, own_rank(), index, WORLD, &requests[index]);
    }
    for (int sent = 0; sent < MANY; ++sent) {
        int index = 0;
        MPI_Send(data, 1, MPI_INT, own_rank(), sent * 7 % MANY, WORLD);
        MPI_Waitany(MANY, requests, &index, MPI_STATUS_IGNORE);
        REQUIRE(index == sent * 7 % MANY);
    }
}

static int query(void* state, MPI_Status* status) {
    (void)state;
    MPI_Status_set_elements(status, MPI_BYTE, 0);
    return MPI_Status_set_cancelled(status, 0);
}

static int release(void* state) {
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void* state, int is_complete) {
    (void)is_complete;
    return release(state);
}

static void unknown_request(void) {
    MPI_Request request;
    MPI_Grequest_start(query, release, cancel, NULL, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void unreceived(void) {
    if (own_rank() == 0) {
        MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
    }
}

#if MPI_VERSION < 4
int MPI_Bcast_c(void*, MPI_Count, MPI_Datatype, int, MPI_Comm);
#endif
#pragma weak MPI_Bcast_c

/* It uses large counts only where the library has them, as mpi4py's wheels do. */
static void weak_reference(void) {
    REQUIRE((MPI_Bcast_c != NULL ? MPI_Bcast_c(data, 1, MPI_INT, 0, WORLD)
                                 : MPI_Bcast(data, 1, MPI_INT, 0, WORLD)) == MPI_SUCCESS);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"graph", graph},
                                  {"wait_any", wait_any},
                                  {"unknown_request", unknown_request},
                                  {"unreceived", unreceived},
                                  {"weak_reference", weak_reference},
                                  {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
