/* What MPI 4 has added, on two ranks. Rank 0 sleeps for half a second, and rank 1 waits for it. */
#include "common.h"

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5

static int out[4] = {1, 2, 3, 4};
static int in[4];

static void delay_rank_0(long ms) {
    sleep_ms(own_rank() == 0 ? ms : 0);
}

static void persistent_collective(void) {
    MPI_Request request;
    MPI_Allreduce_init(out, in, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; ++round) {
        delay_rank_0(250);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    REQUIRE(in[0] == 2);
    MPI_Request_free(&request);
}

/* Unlike other collectives, persistent ones may be started in any order. */
static void crossed_collectives(void) {
    MPI_Request requests[2];
    MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Allgather_init(out, 1, MPI_INT, in, 1, MPI_INT, WORLD, MPI_INFO_NULL, &requests[1]);
    delay_rank_0(500);
    MPI_Start(&requests[own_rank()]);
    MPI_Start(&requests[1 - own_rank()]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void isendrecv(void) {
    const int other = 1 - own_rank();
    MPI_Request request;
    delay_rank_0(500);
    MPI_Isendrecv(out, 3, MPI_INT, other, 5, in, 3, MPI_INT, other, 5, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(in[2] == 3);
}

static void partitioned(void) {
    MPI_Request request;
    if (own_rank() == 0) {
        MPI_Psend_init(out, 2, 2, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, &request);
        MPI_Start(&request);
        MPI_Pready(0, request);
        sleep_ms(500);
        MPI_Pready(1, request);
    } else {
        MPI_Precv_init(in, 2, 2, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, &request);
        MPI_Start(&request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(own_rank() == 0 || in[3] == 4);
    MPI_Request_free(&request);
}

/* There is no MPI_Init, and so no MPI_COMM_WORLD. */
static int session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank = 0;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Barrier(comm);
    sleep_ms(rank == 0 ? 500 : 0);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"persistent_collective", persistent_collective},
                                  {"crossed_collectives", crossed_collectives},
                                  {"isendrecv", isendrecv},
                                  {"partitioned", partitioned},
                                  {NULL, NULL}};
    return strcmp(argv[1], "session") == 0 ? session() : run_scenario(argc, argv, scenarios);
}

#else

int main(void) {
    puts("none");
    return 0;
}

#endif
