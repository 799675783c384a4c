/* What the programs with a fault and its cure share. They are called as
 *
 *     PROGRAM FAULT sleep|compute [cured]
 *
 * and print how long their steps took. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS = 10 };

typedef struct {
    const char* name;
    void (*step)(int step);
} Fault;

static int computes;
static int is_cured;

/* Computing is a fixed chain of operations, of which this many take about a millisecond. */
static inline __attribute__((always_inline)) void work(double milliseconds) {
    const double operations_in_a_millisecond = 400000;
    if (computes) {
        double value = 1;
        for (long left = (long)(milliseconds * operations_in_a_millisecond); left > 0; --left) {
            value = value * 0.999 + 0.5;
        }
        volatile double kept = value;
        (void)kept;
    } else if (milliseconds > 0) {
        const struct timespec duration = {0, (long)(milliseconds * 1e6)};
        nanosleep(&duration, NULL);
    }
    __asm__ volatile("" ::: "memory");
}

/* Defines a function that is sure to be on the stack while it works. */
#define WORK(name)                                                    \
    __attribute__((noinline)) static void name(double milliseconds) { \
        work(milliseconds);                                           \
        __asm__ volatile("# " #name);                                 \
    }

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The list ends with one that has no name. Returns the seconds that the steps took. */
static inline double run_steps(int argc, char** argv, const Fault* faults) {
    while (argc > 2 && faults->name != NULL && strcmp(faults->name, argv[1]) != 0) {
        ++faults;
    }
    if (argc < 3 || faults->name == NULL) {
        fprintf(stderr, "usage: %s FAULT sleep|compute [cured]\n", argv[0]);
        exit(2);
    }
    computes = strcmp(argv[2], "compute") == 0;
    is_cured = argc > 3;
    const double start = seconds_now();
    for (int step = 0; step < STEPS; ++step) {
        faults->step(step);
    }
    return seconds_now() - start;
}
