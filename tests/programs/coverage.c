/* Uses the recorded MPI functions on 3 ranks, and checks that each still does what it should. */
#include <pthread.h>

#include "common.h"

enum { RANKS = 3, MANY = 200 };

static int next(void) {
    return (own_rank() + 1) % RANKS;
}

static int previous(void) {
    return (own_rank() + RANKS - 1) % RANKS;
}

typedef int (*Send)(const void*, int, MPI_Datatype, int, int, MPI_Comm);
typedef int (*Isend)(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*);

/* Each rank sends 4 + 4 + 4 x 3 + 2 = 22 integers. */
static void send_modes(void) {
    static char buffer[4096];
    MPI_Buffer_attach(buffer, sizeof(buffer));
    const Send sends[] = {MPI_Send, MPI_Bsend, MPI_Ssend, MPI_Rsend};
    const Isend isends[] = {MPI_Isend, MPI_Ibsend, MPI_Issend, MPI_Irsend};
    const Isend inits[] = {MPI_Send_init, MPI_Bsend_init, MPI_Ssend_init, MPI_Rsend_init};
    int out = own_rank();
    int in[2];
    for (int mode = 0; mode < 4; ++mode) {
        MPI_Request requests[3];
        MPI_Status statuses[3];
        MPI_Irecv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, mode, WORLD, &requests[0]);
        MPI_Irecv(&in[1], 1, MPI_INT, previous(), MPI_ANY_TAG, WORLD, &requests[1]);
        MPI_Barrier(WORLD);
        sends[mode](&out, 1, MPI_INT, next(), mode, WORLD);
        isends[mode](&out, 1, MPI_INT, next(), mode, WORLD, &requests[2]);
        MPI_Waitall(3, requests, statuses);
        REQUIRE(in[1] == previous() && statuses[0].MPI_SOURCE == previous());

        MPI_Recv_init(in, 1, MPI_INT, previous(), 9, WORLD, &requests[0]);
        inits[mode](&out, 1, MPI_INT, next(), 9, WORLD, &requests[1]);
        for (int round = 0; round < 3; ++round) {
            MPI_Start(&requests[0]);
            MPI_Barrier(WORLD);
            MPI_Startall(1, &requests[1]);
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        }
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE); /* Inactive, so it returns at once. */
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
    MPI_Sendrecv(&out, 1, MPI_INT, next(), 1, in, 2, MPI_INT, MPI_ANY_SOURCE, 1, WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&out, 1, MPI_INT, next(), 2, previous(), 2, WORLD, MPI_STATUS_IGNORE);
    REQUIRE(out == previous());
    MPI_Sendrecv(&out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD,
                 MPI_STATUS_IGNORE);
}

/* Returns how many requests one call of the given kind completed. */
static int complete(int kind, MPI_Request* requests, int done_before) {
    int index = 0;
    int count = 1;
    int indices[2 * MANY];
    switch (kind) {
    case 0:
        MPI_Wait(&requests[done_before], MPI_STATUS_IGNORE);
        return 1;
    case 1:
        MPI_Waitany(2 * MANY, requests, &index, MPI_STATUS_IGNORE);
        return 1;
    case 2:
        MPI_Waitsome(2 * MANY, requests, &count, indices, MPI_STATUSES_IGNORE);
        return count;
    case 3:
        MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
        return 2 * MANY;
    case 4:
        MPI_Test(&requests[done_before], &count, MPI_STATUS_IGNORE);
        return count;
    case 5:
        MPI_Testany(2 * MANY, requests, &index, &count, MPI_STATUS_IGNORE);
        return count;
    case 6:
        MPI_Testsome(2 * MANY, requests, &count, indices, MPI_STATUSES_IGNORE);
        return count;
    default:
        MPI_Testall(2 * MANY, requests, &count, MPI_STATUSES_IGNORE);
        return count * 2 * MANY;
    }
}

/* Each rank sends 8 x MANY integers. */
static void completions(void) {
    for (int kind = 0; kind < 8; ++kind) {
        MPI_Request requests[2 * MANY];
        int in[MANY];
        for (int i = 0; i < MANY; ++i) {
            MPI_Irecv(&in[i], 1, MPI_INT, previous(), i % 5, WORLD, &requests[i]);
            MPI_Isend(&kind, 1, MPI_INT, next(), i % 5, WORLD, &requests[MANY + i]);
        }
        for (int done = 0; done < 2 * MANY;) {
            done += complete(kind, requests, done);
        }
        REQUIRE(in[MANY - 1] == kind);
    }
}

/* Each rank sends 5 messages, of 6 integers in all. */
static void oddities(void) {
    int value[2] = {0, 0};
    int flag = 0;
    MPI_Request request;
    MPI_Status status;
    MPI_Message message;
    MPI_Irecv(value, 1, MPI_INT, MPI_ANY_SOURCE, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    REQUIRE(flag);

    static const int out[2] = {1, 2};
    for (int tag = 1; tag <= 4; ++tag) {
        MPI_Isend(out, tag == 4 ? 2 : 1, MPI_INT, next(), tag, WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Probe(previous(), 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(value, 1, MPI_INT, previous(), 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, 2, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    for (flag = 0; !flag;) {
        MPI_Improbe(previous(), 3, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    }
    MPI_Imrecv(value, 1, MPI_INT, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Recv(value, 1, MPI_INT, previous(), 4, WORLD, &status) == MPI_ERR_TRUNCATE);
    REQUIRE(MPI_Send(out, 1, MPI_INT, RANKS, 0, WORLD) == MPI_ERR_RANK);
    REQUIRE(MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL) == MPI_ERR_COMM);
    MPI_Sendrecv(out, 1, MPI_INT, 0, 0, value, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &status);
}

/* Blocks are one integer, or rank + 1 in the irregular calls. Rank 1 is the root. */
static void collectives(void) {
    const int me = own_rank();
    const int root = me == 1;
    const int counts[] = {1, 2, 3};
    const int own[] = {me + 1, me + 1, me + 1};
    const int offsets[] = {0, 4, 8};
    const int byte_offsets[] = {0, 16, 32};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Datatype at_root = root ? MPI_INT : MPI_DATATYPE_NULL;
    int out[12] = {1};
    int in[12] = {0};
    MPI_Bcast(out, 1, MPI_INT, 1, WORLD);
    MPI_Scatter(out, 1, at_root, in, 1, MPI_INT, 1, WORLD);
    MPI_Scatterv(out, root ? counts : NULL, offsets, at_root, in, me + 1, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Gather(root ? MPI_IN_PLACE : out, 1, MPI_INT, in, 1, at_root, 1, WORLD);
    MPI_Gatherv(out, me + 1, MPI_INT, in, root ? counts : NULL, offsets, at_root, 1, WORLD);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, WORLD);
    MPI_Alltoallv(out, own, offsets, MPI_INT, in, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoallw(out, own, byte_offsets, types, in, counts, byte_offsets, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, WORLD);
    REQUIRE(out[0] == RANKS);
}

/* Passes an integer around the communicator, and frees it. */
static void use(MPI_Comm comm) {
    if (comm != MPI_COMM_NULL) {
        int rank = 0;
        int size = 0;
        int value = 0;
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
        MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0, comm,
                             MPI_STATUS_IGNORE);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
    }
}

static void topologies(void) {
    MPI_Comm comm;
    MPI_Comm row;
    const int from = previous();
    const int to = next();
    const int me = own_rank();
    const int one = 1;
    MPI_Cart_create(WORLD, 2, (int[]){RANKS, 1}, (int[]){1, 0}, 0, &comm);
    MPI_Cart_sub(comm, (int[]){1, 0}, &row);
    use(comm);
    use(row);
    MPI_Graph_create(WORLD, RANKS, (int[]){1, 2, 3}, (int[]){1, 2, 0}, 0, &comm);
    use(comm);
    MPI_Dist_graph_create(WORLD, 1, &me, &one, &to, &one, MPI_INFO_NULL, 0, &comm);
    use(comm);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &from, &one, 1, &to, &one, MPI_INFO_NULL, 0, &comm);
    use(comm);
}

/* 12 communicators of three ranks, 3 of two, 1 of one, and a message across a bridge. */
static void communicators(void) {
    const int me = own_rank();
    MPI_Comm first;
    MPI_Comm second;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &second);
    MPI_Comm_idup(first, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    use(comm);
    use(second);
    use(first);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -me, MPI_INFO_NULL, &comm);
    use(comm);
    topologies();

    MPI_Group all;
    MPI_Group pair;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){2, 0}, &pair);
    MPI_Comm_create(WORLD, pair, &comm);
    use(comm);
    if (me != 1) {
        MPI_Comm_create_group(WORLD, pair, 5, &comm);
        use(comm);
    }

    MPI_Comm side;
    MPI_Comm bridge;
    MPI_Comm_split(WORLD, me == 1, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, me == 1 ? 0 : 1, 3, &bridge);
    int value = 0;
    if (me == 2) {
        MPI_Send(&value, 1, MPI_INT, 0, 0, bridge);
    } else if (me == 1) {
        MPI_Recv(&value, 1, MPI_INT, 1, 0, bridge, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(&value, 1, MPI_INT, me == 1 ? 0 : (me == 0 ? MPI_ROOT : MPI_PROC_NULL), bridge);
    MPI_Intercomm_merge(bridge, me == 1, &comm);
    use(comm);
    use(side);
    MPI_Comm_disconnect(&bridge);

    PMPI_Comm_dup(WORLD, &comm); /* As a Fortran part of the program would. */
    use(comm);
    MPI_Comm_dup(WORLD, &comm); /* Likely to get the same handle. */
    use(comm);
}

static void* pass_around(void* tag_pointer) {
    const int tag = *(int*)tag_pointer;
    for (int round = 0; round < MANY; ++round) {
        int in = 0;
        MPI_Request requests[2];
        MPI_Irecv(&in, 1, MPI_INT, previous(), tag, WORLD, &requests[0]);
        MPI_Isend(&tag, 1, MPI_INT, next(), tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        REQUIRE(in == tag);
    }
    return NULL;
}

/* Each rank sends 3 x MANY integers. */
static void threads(void) {
    int tags[] = {0, 1, 2};
    pthread_t others[2];
    pthread_create(&others[0], NULL, pass_around, &tags[0]);
    pthread_create(&others[1], NULL, pass_around, &tags[1]);
    pass_around(&tags[2]);
    pthread_join(others[0], NULL);
    pthread_join(others[1], NULL);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"send_modes", send_modes},
                                  {"completions", completions},
                                  {"oddities", oddities},
                                  {"collectives", collectives},
                                  {"communicators", communicators},
                                  {"threads", threads},
                                  {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
