#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A function that is sure to be on the stack: neither inlined, nor left by a tail call. */
#define FUNCTION __attribute__((noinline))
#define STAY() __asm__ volatile("" ::: "memory")
#define HELPER static inline __attribute__((always_inline, no_instrument_function))

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition); \
            exit(99);                                                       \
        }                                                                   \
    } while (0)

typedef struct {
    const char* name;
    void (*run)(void);
} Scenario;

HELPER void sleep_ms(long ms) {
    const struct timespec duration = {ms / 1000, ms % 1000 * 1000000};
    CHECK(nanosleep(&duration, 0) == 0); /* NOLINT(modernize-use-nullptr) */
}

HELPER double milliseconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Computes for this much CPU time, however busy the machine is. */
HELPER void compute_ms(double ms) {
    const double end = milliseconds_on(CLOCK_THREAD_CPUTIME_ID) + ms;
    while (milliseconds_on(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (int step = 0; step < 50000; ++step) {
            STAY();
        }
    }
}

/* The list ends with one that has no name. */
HELPER const Scenario* find_scenario(const char* name, const Scenario* scenarios) {
    while (strcmp(scenarios->name, name) != 0) {
        ++scenarios;
        CHECK(scenarios->name);
    }
    return scenarios;
}
