/* In each scenario rank 0 sleeps for half a second, and rank 1 waits for it. */
#include "common.h"

static int data[2];

static int late_rank_0(void) {
    if (own_rank() == 0) {
        sleep_ms(500);
    }
    return own_rank() == 0;
}

static void late_sender(void) {
    if (late_rank_0()) {
        MPI_Send(data, 1, MPI_INT, 1, 7, WORLD);
    } else {
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    }
}

static void late_receiver(void) {
    if (late_rank_0()) {
        MPI_Recv(data, 1, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Ssend(data, 1, MPI_INT, 0, 7, WORLD);
    }
}

static void persistent(void) {
    MPI_Request request;
    if (own_rank() == 0) {
        MPI_Send_init(data, 1, MPI_INT, 1, 7, WORLD, &request);
    } else {
        MPI_Recv_init(data, 1, MPI_INT, 0, 7, WORLD, &request);
    }
    for (int round = 0; round < 2; ++round) {
        sleep_ms(own_rank() == 0 ? 250 : 0);
        MPI_Start(&request);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&request);
}

static void probe(void) {
    if (late_rank_0()) {
        MPI_Send(data, 1, MPI_INT, 1, 7, WORLD);
    } else {
        MPI_Probe(0, 7, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(data, 1, MPI_INT, 0, 7, WORLD, MPI_STATUS_IGNORE);
    }
}

static void split(void) {
    MPI_Comm comm;
    late_rank_0();
    MPI_Comm_split(WORLD, 0, 0, &comm);
}

static void barrier(void) {
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -own_rank(), &reversed);
    late_rank_0();
    MPI_Barrier(reversed);
    MPI_Comm_free(&reversed);
}

static void allreduce(void) {
    late_rank_0();
    MPI_Allreduce(&data[0], &data[1], 1, MPI_INT, MPI_SUM, WORLD);
}

static void bcast(void) {
    late_rank_0();
    MPI_Bcast(data, 1, MPI_INT, 0, WORLD);
}

static void reduce(void) {
    late_rank_0();
    MPI_Reduce(&data[0], &data[1], 1, MPI_INT, MPI_SUM, 1, WORLD);
}

static void scan(void) {
    late_rank_0();
    MPI_Scan(&data[0], &data[1], 1, MPI_INT, MPI_SUM, WORLD);
}

static void finalize(void) {
    late_rank_0();
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"late_sender", late_sender},
                                  {"late_receiver", late_receiver},
                                  {"persistent", persistent},
                                  {"probe", probe},
                                  {"split", split},
                                  {"barrier", barrier},
                                  {"allreduce", allreduce},
                                  {"bcast", bcast},
                                  {"reduce", reduce},
                                  {"scan", scan},
                                  {"finalize", finalize},
                                  {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
