/* What programs do to the tools inside them. Scenarios that end well exchange ROUNDS messages. */
#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

enum { ROUNDS = 30000 };

static void talk(void) {
    for (int round = 0; round < ROUNDS; ++round) {
        int value = round;
        errno = EDOM;
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        REQUIRE(errno == EDOM);
    }
}

static void forks(void) {
    const pid_t child = fork();
    if (child == 0) {
        exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    REQUIRE(status == 0);
    REQUIRE(system("true") == 0);
    REQUIRE(chdir("/") == 0);
    talk();
}

static void closes_descriptors(void) {
    for (int descriptor = 3; descriptor < 1024; ++descriptor) {
        close(descriptor);
    }
    talk();
    _exit(0);
}

static void exits(void) {
    talk();
    exit(5);
}

static void aborts(void) {
    talk();
    MPI_Abort(WORLD, 6);
}

static void crashes(void) {
    talk();
    raise(SIGSEGV);
}

static void runs_out_of_space(void) {
    const struct rlimit limit = {600000, 600000};
    setrlimit(RLIMIT_FSIZE, &limit);
    talk();
    puts("done");
}

/* Each rank says its process id just before it blocks for ever. */
static void deadlocks(void) {
    int value = 0;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 1 - own_rank(), 7 + own_rank(), WORLD, &request);
    printf("%d\n", getpid());
    fflush(stdout);
    if (own_rank() == 0) {
        MPI_Recv(&value, 1, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void exit_cleanly(int signal) {
    (void)signal;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do this */
}

static void deadlocks_and_exits_when_asked(void) {
    signal(SIGTERM, exit_cleanly);
    deadlocks();
}

static pthread_barrier_t has_talked;

static void* talk_and_linger(void* unused) {
    talk();
    pthread_barrier_wait(&has_talked);
    pause();
    return unused;
}

static void leaves_threads_behind(void) {
    pthread_t thread;
    pthread_barrier_init(&has_talked, NULL, 2);
    pthread_create(&thread, NULL, talk_and_linger, NULL);
    pthread_barrier_wait(&has_talked);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {
        {"forks", forks},
        {"closes_descriptors", closes_descriptors},
        {"exits", exits},
        {"deadlocks", deadlocks},
        {"deadlocks_and_exits_when_asked", deadlocks_and_exits_when_asked},
        {"leaves_threads_behind", leaves_threads_behind},
        {"aborts", aborts},
        {"crashes", crashes},
        {"runs_out_of_space", runs_out_of_space},
        {NULL, NULL}};
    return run_scenario(argc, argv, scenarios);
}
