/* The calls that came with MPI 2 to 4, on three ranks. */
#include "common.h"

enum { RANKS = 3 };

static const int ones[RANKS] = {1, 1, 1};
static const int places[RANKS] = {0, 1, 2};
static int out[RANKS];
static int in[20][RANKS];

static void immediate_collectives(void) {
    const int bytes[RANKS] = {0, 4, 8};
    const MPI_Datatype types[RANKS] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Request requests[18];
    MPI_Comm copy;
    MPI_Ibarrier(WORLD, &requests[0]);
    MPI_Ibcast(in[1], 1, MPI_INT, 1, WORLD, &requests[1]);
    MPI_Iscatter(out, 1, MPI_INT, in[2], 1, MPI_INT, 1, WORLD, &requests[2]);
    MPI_Iscatterv(out, ones, places, MPI_INT, in[3], 1, MPI_INT, 1, WORLD, &requests[3]);
    MPI_Ireduce(out, in[4], 1, MPI_INT, MPI_SUM, 1, WORLD, &requests[4]);
    MPI_Igather(out, 1, MPI_INT, in[5], 1, MPI_INT, 1, WORLD, &requests[5]);
    MPI_Igatherv(out, 1, MPI_INT, in[6], ones, places, MPI_INT, 1, WORLD, &requests[6]);
    MPI_Iallreduce(out, in[7], 1, MPI_INT, MPI_SUM, WORLD, &requests[7]);
    MPI_Iallgather(out, 1, MPI_INT, in[8], 1, MPI_INT, WORLD, &requests[8]);
    MPI_Iallgatherv(out, 1, MPI_INT, in[9], ones, places, MPI_INT, WORLD, &requests[9]);
    MPI_Ialltoall(out, 1, MPI_INT, in[10], 1, MPI_INT, WORLD, &requests[10]);
    MPI_Ialltoallv(out, ones, places, MPI_INT, in[11], ones, places, MPI_INT, WORLD, &requests[11]);
    MPI_Ialltoallw(out, ones, bytes, types, in[12], ones, bytes, types, WORLD, &requests[12]);
    MPI_Ireduce_scatter(out, in[13], ones, MPI_INT, MPI_SUM, WORLD, &requests[13]);
    MPI_Ireduce_scatter_block(out, in[14], 1, MPI_INT, MPI_SUM, WORLD, &requests[14]);
    MPI_Iscan(out, in[15], 1, MPI_INT, MPI_SUM, WORLD, &requests[15]);
    MPI_Iexscan(out, in[16], 1, MPI_INT, MPI_SUM, WORLD, &requests[16]);
    MPI_Comm_idup(WORLD, &copy, &requests[17]);
    MPI_Status statuses[18];
    MPI_Waitall(18, requests, statuses);
    MPI_Barrier(copy);
}

/* In each of the ten calls a rank gets one integer from either side. */
static void neighbourhoods(void) {
    const int size = RANKS;
    const MPI_Aint bytes[2] = {0, 4};
    const MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Comm ring;
    MPI_Cart_create(WORLD, 1, &size, ones, 0, &ring);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in[0], 1, MPI_INT, ring);
    MPI_Neighbor_allgatherv(out, 1, MPI_INT, in[0], ones, places, MPI_INT, ring);
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in[0], 1, MPI_INT, ring);
    MPI_Neighbor_alltoallv(out, ones, places, MPI_INT, in[0], ones, places, MPI_INT, ring);
    MPI_Neighbor_alltoallw(out, ones, bytes, types, in[0], ones, bytes, types, ring);
    MPI_Request requests[5];
    MPI_Ineighbor_allgather(out, 1, MPI_INT, in[0], 1, MPI_INT, ring, &requests[0]);
    MPI_Ineighbor_allgatherv(out, 1, MPI_INT, in[1], ones, places, MPI_INT, ring, &requests[1]);
    MPI_Ineighbor_alltoall(out, 1, MPI_INT, in[2], 1, MPI_INT, ring, &requests[2]);
    MPI_Ineighbor_alltoallv(out, ones, places, MPI_INT, in[3], ones, places, MPI_INT, ring,
                            &requests[3]);
    MPI_Ineighbor_alltoallw(out, ones, bytes, types, in[4], ones, bytes, types, ring, &requests[4]);
    MPI_Status statuses[5];
    MPI_Waitall(5, requests, statuses);
}

/* Each rank puts 9 integers and gets 6. */
static void one_sided(void) {
    const int next = (own_rank() + 1) % RANKS;
    int* memory = NULL;
    MPI_Win window;
    MPI_Win_allocate(64, 4, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Get(in[0], 1, MPI_INT, next, 1, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
    MPI_Accumulate(out, 1, MPI_INT, next, 2, 1, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(out, 1, MPI_INT, in[1], 1, MPI_INT, next, 3, 1, MPI_INT, MPI_SUM, window);
    MPI_Fetch_and_op(out, in[2], MPI_INT, next, 4, MPI_SUM, window);
    MPI_Compare_and_swap(&out[0], &out[1], in[3], MPI_INT, next, 5, window);
    MPI_Win_flush(next, window);
    MPI_Win_unlock(next, window);
    MPI_Win_lock_all(0, window);
    MPI_Request requests[4];
    MPI_Rput(out, 1, MPI_INT, next, 6, 1, MPI_INT, window, &requests[0]);
    MPI_Rget(in[4], 1, MPI_INT, next, 7, 1, MPI_INT, window, &requests[1]);
    MPI_Raccumulate(out, 1, MPI_INT, next, 8, 1, MPI_INT, MPI_SUM, window, &requests[2]);
    MPI_Rget_accumulate(out, 1, MPI_INT, in[5], 1, MPI_INT, next, 9, 1, MPI_INT, MPI_SUM, window,
                        &requests[3]);
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* Each rank writes 4 integers and reads 3. */
static void files(void) {
    const MPI_Offset own = (MPI_Offset)4 * own_rank();
    MPI_File file;
    MPI_Request request;
    REQUIRE(MPI_File_open(WORLD, "a file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
            0);
    MPI_File_write_at(file, own, out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, own, out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, own, out, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(file, own, out, 1, MPI_INT);
    MPI_File_write_at_all_end(file, out, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read(file, in[0], 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_all(file, in[0], 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 8, in[0], 3, MPI_INT, MPI_STATUS_IGNORE); /* Only one is left. */
    MPI_File_close(&file);
}

static void large_counts(void) {
#if MPI_VERSION >= 4
    const MPI_Count counts[RANKS] = {1, 1, 1};
    const MPI_Aint offsets[RANKS] = {0, 1, 2};
    const int rank = own_rank();
    MPI_Request request;
    MPI_Isend_c(out, 2, MPI_INT, (rank + 1) % RANKS, 0, WORLD, &request);
    MPI_Recv_c(in[0], 2, MPI_INT, (rank + 2) % RANKS, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Alltoallv_c(out, counts, offsets, MPI_INT, in[0], counts, offsets, MPI_INT, WORLD);
#else
    puts("none");
#endif
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"immediate_collectives", immediate_collectives},
                                  {"neighbourhoods", neighbourhoods},
                                  {"one_sided", one_sided},
                                  {"files", files},
                                  {"large_counts", large_counts},
                                  {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
