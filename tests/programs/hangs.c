/* Three ranks that never end. Each scenario says who is at fault. */

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common.h"

static int value;

FUNCTION static void spin(void) {
    compute_ms(600000);
    STAY();
}

/* Its array makes it use the frame pointer, which the kernel does not tell. */
FUNCTION static void read_input(int size) {
    char line[size];
    mkfifo("input", 0600);
    FILE* input = fopen("input", "r+");
    CHECK(fgets(line, size, input));
    STAY();
}

FUNCTION static void reduce(void) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    STAY();
}

/* Rank 0 is 9 ms late for a barrier, and then each rank waits for the next. */
static void ring(void) {
    sleep_ms(own_rank() == 0 ? 9 : 0);
    MPI_Barrier(WORLD);
    MPI_Recv(&value, 1, MPI_INT, (own_rank() + 1) % 3, 7, WORLD, MPI_STATUS_IGNORE);
}

static void computes(void) {
    if (own_rank() == 2) {
        spin();
    }
    reduce();
}

static void reads(void) {
    if (own_rank() == 2) {
        read_input(100 + value);
    }
    reduce();
}

static void stops(void) {
    if (own_rank() == 2) {
        compute_ms(1500);
        raise(SIGSTOP);
    }
    reduce();
}

/* The launcher must be told to let the others live. */
static void dies(void) {
    if (own_rank() == 2) {
        compute_ms(1500);
        raise(SIGKILL);
    }
    sleep_ms(own_rank() == 1 ? 600000 : 0);
    MPI_Recv(&value, 1, MPI_INT, 2, 7, WORLD, MPI_STATUS_IGNORE);
}

static void mismatch(void) {
    if (own_rank() == 1) {
        MPI_Barrier(WORLD);
    }
    reduce();
}

/* Rank 1 has done its part and gone on, so ranks 0 and 1 only seem to wait for each other. */
static void halo(void) {
    if (own_rank() == 0) {
        int values[2];
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(&values[0], 1, MPI_INT, 1, 7, WORLD, &requests[0]);
        MPI_Irecv(&values[1], 1, MPI_INT, 2, 7, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    } else if (own_rank() == 1) {
        MPI_Send(&value, 1, MPI_INT, 0, 7, WORLD);
    } else {
        spin();
    }
    reduce();
}

/* Rank 0 has its message from rank 1, which waits for an answer. Rank 2 takes no message. */
static void large_send(void) {
    static char large[1 << 22];
    if (own_rank() == 0) {
        MPI_Sendrecv(large, sizeof(large), MPI_CHAR, 2, 7, &value, 1, MPI_INT, 1, 7, WORLD,
                     MPI_STATUS_IGNORE);
    } else if (own_rank() == 1) {
        MPI_Send(&value, 1, MPI_INT, 0, 7, WORLD);
        MPI_Recv(&value, 1, MPI_INT, 0, 8, WORLD, MPI_STATUS_IGNORE);
    } else {
        spin();
    }
}

static void polls(void) {
    for (int has_come = 0; own_rank() == 2 && !has_come; sleep_ms(20)) {
        MPI_Iprobe(0, 7, WORLD, &has_come, MPI_STATUS_IGNORE);
    }
    reduce();
}

/* Nobody is. A step takes 100 ms, and the ranks work for two thirds of that on average. */
static void moves(void) {
    for (;;) {
        sleep_ms(own_rank() == 0 ? 100 : 50);
        reduce();
    }
}

/* Nobody is. It stalls twice, and then ends. */
static void pauses(void) {
    for (int turn = 0; turn < 2; ++turn) {
        sleep_ms(own_rank() == 2 ? 4000 : 0);
        reduce();
        for (int step = 0; step < 25; ++step) {
            sleep_ms(100);
            reduce();
        }
    }
}

/* Nobody is. It fills chunks and makes communicators until a file named "stop" exists. */
static void busy(void) {
    while (value == 0) {
        MPI_Comm comm;
        MPI_Comm_dup(WORLD, &comm);
        for (int step = 0; step < 100; ++step) {
            int received = 0;
            MPI_Request requests[2];
            MPI_Status statuses[2];
            MPI_Irecv(&received, 1, MPI_INT, (own_rank() + 2) % 3, step, comm, &requests[0]);
            MPI_Isend(&step, 1, MPI_INT, (own_rank() + 1) % 3, step, comm, &requests[1]);
            MPI_Waitall(2, requests, statuses);
            sleep_ms(step % 10 == 0 ? 2 : 0);
        }
        MPI_Comm_free(&comm);
        value = access("stop", F_OK) == 0;
        reduce();
    }
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {
        {"ring", ring},   {"computes", computes}, {"reads", reads}, {"stops", stops},
        {"dies", dies},   {"mismatch", mismatch}, {"halo", halo},   {"polls", polls},
        {"moves", moves}, {"pauses", pauses},     {"busy", busy},   {"large_send", large_send},
        {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
