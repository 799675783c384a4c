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

static void polling(void) {
    late_rank_0();
    if (own_rank() == 0) {
        MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
        return;
    }
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, &request);
    int tests = 0;
    for (int done = 0; !done; ++tests) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    }
    fprintf(stderr, "tests: %d\n", tests);
}

static void ibarrier(void) {
    late_rank_0();
    MPI_Request request;
    MPI_Ibarrier(WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void neighbours(void) {
    const int size = 2;
    const int is_periodic = 0;
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, &is_periodic, 0, &line);
    late_rank_0();
    int received[2];
    MPI_Neighbor_allgather(data, 1, MPI_INT, received, 1, MPI_INT, line);
}

static MPI_Win make_window(void) {
    int* memory = NULL;
    MPI_Win window;
    MPI_Win_allocate(64, 4, MPI_INFO_NULL, WORLD, &memory, &window);
    return window;
}

static void fence(void) {
    MPI_Win window = make_window();
    late_rank_0();
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void epoch(void) {
    MPI_Win window = make_window();
    const int other = 1 - own_rank();
    MPI_Group all;
    MPI_Group partner;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &other, &partner);
    late_rank_0();
    if (own_rank() == 0) {
        MPI_Win_start(partner, 0, window);
        MPI_Put(data, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(partner, 0, window);
        MPI_Win_wait(window);
    }
    MPI_Win_free(&window);
}

static void file(void) {
    MPI_File handle;
    late_rank_0();
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &handle);
    MPI_File_close(&handle);
}

FUNCTION static void guilty(void) {
    compute_ms(own_rank() == 0 ? 0.5 : 0.01);
}

/* Its steps are far shorter than the time between two samples. */
static void fast_loop(void) {
    for (int step = 0; step < 2000; ++step) {
        guilty();
        MPI_Allreduce(&data[0], &data[1], 1, MPI_INT, MPI_SUM, WORLD);
    }
}

/* Time goes into a local MPI call, and into one of the C library that is wrapped but not recorded.
 */
static void unrecorded_calls(void) {
    static double numbers[2][1 << 16];
    for (double end = milliseconds_on(CLOCK_THREAD_CPUTIME_ID) + 300;
         milliseconds_on(CLOCK_THREAD_CPUTIME_ID) < end;) {
        MPI_Reduce_local(numbers[0], numbers[1], 1 << 16, MPI_DOUBLE, MPI_SUM);
    }
    FILE* source = fopen("/dev/zero", "r");
    for (double end = milliseconds_on(CLOCK_THREAD_CPUTIME_ID) + 300;
         milliseconds_on(CLOCK_THREAD_CPUTIME_ID) < end;) {
        CHECK(fread(numbers, sizeof(numbers), 1, source) == 1);
    }
    fclose(source);
}

/* Rank 1 waits 40 ms for each message, and the two are on different sides of most moments. */
static void steady(void) {
    for (int step = 0; step < 75; ++step) {
        if (own_rank() == 0) {
            sleep_ms(40);
            MPI_Send(data, 1, MPI_INT, 1, 0, WORLD);
        } else {
            MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        }
        if (step % 5 == 0) {
            MPI_Bcast(data, 1, MPI_INT, 0, WORLD);
        }
    }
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
                                  {"polling", polling},
                                  {"ibarrier", ibarrier},
                                  {"neighbours", neighbours},
                                  {"fence", fence},
                                  {"epoch", epoch},
                                  {"file", file},
                                  {"fast_loop", fast_loop},
                                  {"steady", steady},
                                  {"unrecorded_calls", unrecorded_calls},
                                  {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
