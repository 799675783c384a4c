/* Threads that never end, and programs that a further thread could harm. */

#include <dirent.h>
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include "work.h"

static pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both;

static void* lock_both(void* first) {
    pthread_mutex_lock(first);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(first == mutexes ? &mutexes[1] : mutexes);
    STAY();
    return NULL;
}

FUNCTION static void* spin(void* unused) {
    compute_ms(600000);
    STAY();
    return unused;
}

static void* rest(void* unused) {
    sleep_ms(600);
    return unused;
}

static void locks(void) {
    pthread_t threads[2];
    pthread_barrier_init(&both, NULL, 2);
    pthread_create(&threads[0], NULL, lock_both, &mutexes[0]);
    pthread_create(&threads[1], NULL, lock_both, &mutexes[1]);
    pthread_join(threads[0], NULL);
}

static void joins(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, spin, NULL);
    pthread_join(thread, NULL);
}

/* The thread that has the lock waits at the barrier for the one that wants it. */
static void barrier(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
#pragma omp barrier
        omp_unset_lock(&lock);
    }
}

static void busy(void) {
    while (access("stop", F_OK) != 0) {
#pragma omp parallel num_threads(2)
        for (int step = 0; step < 20; ++step) {
#pragma omp task
            compute_ms(0.05);
#pragma omp critical
            sleep_ms(0);
#pragma omp barrier
        }
    }
}

/* The process ends with its last thread. */
static void leaves(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, rest, NULL);
    pthread_exit(NULL);
}

/* It counts on getting the lowest free descriptor, for as long as many beats take. */
static void descriptors(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, rest, NULL);
    pthread_join(thread, NULL);
    const int lowest = dup(0);
    for (const double end = milliseconds_on(CLOCK_MONOTONIC) + 2500;
         milliseconds_on(CLOCK_MONOTONIC) < end;) {
        close(lowest);
        CHECK(dup(0) == lowest);
    }
}

static void counts(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, rest, NULL);
    pthread_join(thread, NULL);
    sleep_ms(100);
    int threads = 0;
    DIR* tasks = opendir("/proc/self/task");
    for (const struct dirent* entry; (entry = readdir(tasks)) != NULL;) {
        threads += entry->d_name[0] != '.';
    }
    closedir(tasks);
    printf("%d\n", threads);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"locks", locks},     {"joins", joins},
                                  {"barrier", barrier}, {"busy", busy},
                                  {"leaves", leaves},   {"descriptors", descriptors},
                                  {"counts", counts},   {NULL, NULL}};
    CHECK(argc == 2);
    find_scenario(argv[1], scenarios)->run();
    return 0;
}
