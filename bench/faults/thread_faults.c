/* It has as many threads as OMP_NUM_THREADS says, also for the faults of Pthreads. */
#include <omp.h>
#include <pthread.h>

#include "faults.h"

enum { MOST_THREADS = 16 };

WORK(solve)
WORK(assemble)
WORK(update)

/* The early iterations cost more than the late ones. */
static void loop(int step) {
    (void)step;
    enum { ITERATIONS = 48 };
    omp_set_schedule(is_cured ? omp_sched_dynamic : omp_sched_static, is_cured);
#pragma omp parallel for schedule(runtime)
    for (int index = 0; index < ITERATIONS; ++index) {
        solve(0.4 * (ITERATIONS - index));
    }
}

static void serial(int step) {
    (void)step;
    if (is_cured) {
#pragma omp parallel
        assemble(120.0 / omp_get_num_threads());
    } else {
        assemble(120);
    }
#pragma omp parallel
    solve(80);
}

static void critical(int step) {
    (void)step;
#pragma omp parallel
    {
        solve(40);
        if (is_cured) {
            update(80);
        } else {
#pragma omp critical
            update(80);
        }
    }
}

static void in_threads(void* (*body)(void*)) {
    pthread_t threads[MOST_THREADS];
    int numbers[MOST_THREADS];
    const int count = omp_get_max_threads() < MOST_THREADS ? omp_get_max_threads() : MOST_THREADS;
    numbers[0] = 0;
    for (int number = 1; number < count; ++number) {
        numbers[number] = number;
        pthread_create(&threads[number], NULL, body, &numbers[number]);
    }
    body(&numbers[0]);
    for (int number = 1; number < count; ++number) {
        pthread_join(threads[number], NULL);
    }
}

static void* update_under_a_mutex(void* number) {
    static pthread_mutex_t mutexes[MOST_THREADS];
    pthread_mutex_t* mutex = &mutexes[is_cured ? *(int*)number : 0];
    for (int step = 0; step < STEPS; ++step) {
        solve(40);
        pthread_mutex_lock(mutex);
        update(80);
        pthread_mutex_unlock(mutex);
    }
    return NULL;
}

static pthread_barrier_t all_threads;

static void* solve_unevenly(void* number) {
    const double extra = *(int*)number == 1 ? 120 : 0;
    for (int step = 0; step < STEPS; ++step) {
        solve(80 + (is_cured ? 120.0 / omp_get_max_threads() : extra));
        pthread_barrier_wait(&all_threads);
    }
    return NULL;
}

/* These two have their steps inside the threads. */
static void mutex(int step) {
    if (step == 0) {
        in_threads(update_under_a_mutex);
    }
}

static void barrier(int step) {
    if (step == 0) {
        pthread_barrier_init(&all_threads, NULL, omp_get_max_threads());
        in_threads(solve_unevenly);
    }
}

int main(int argc, char** argv) {
    const Fault faults[] = {{"loop", loop},   {"serial", serial},   {"critical", critical},
                            {"mutex", mutex}, {"barrier", barrier}, {NULL, NULL}};
    printf("Loop time of %f\n", run_steps(argc, argv, faults));
    return 0;
}
