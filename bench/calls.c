/* Built with -finstrument-functions. Prints the nanoseconds that an Enter or a Leave takes, and
 * those of a bare read of the processor's clock. With an argument, it makes that many calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define UNSEEN __attribute__((no_instrument_function))

UNSEEN static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

UNSEEN static inline void read_clock(void) {
#if defined(__x86_64__)
    __asm__ volatile("rdtsc" ::: "rax", "rdx");
#else
    nanoseconds();
#endif
}

UNSEEN static void print_peak_memory(void) {
    char line[256];
    FILE* status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof(line), status) != NULL) {
        if (strncmp(line, "VmHWM:", 6) == 0) {
            printf("peak %s", line + 6);
        }
    }
    fclose(status);
}

__attribute__((noinline)) static void tiny(void) {
    __asm__ volatile("");
}

int main(int argc, char** argv) {
    const long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 3000000;
    const double start = nanoseconds();
    for (long call = 0; call < calls; ++call) {
        tiny();
    }
    const double middle = nanoseconds();
    for (long call = 0; call < calls; ++call) {
        read_clock();
    }
    printf("event %.2f clock %.2f\n", (middle - start) / (double)calls / 2,
           (nanoseconds() - middle) / (double)calls);
    print_peak_memory();
    return 0;
}
