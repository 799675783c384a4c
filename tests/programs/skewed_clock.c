/* Preloaded, it gives the recorder another clock on each of the hosts h1, h2 and h3. The program
 * and MPI keep the true one. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static uintptr_t recorder_start;
static uintptr_t recorder_end;
static int host = -1;

static int find_recorder(struct dl_phdr_info* module, size_t size, void* unused) {
    (void)size;
    (void)unused;
    for (int index = 0; index < module->dlpi_phnum; ++index) {
        const ElfW(Phdr)* part = &module->dlpi_phdr[index];
        if (strstr(module->dlpi_name, "libwaitscope-record") && (part->p_flags & PF_X)) {
            recorder_start = module->dlpi_addr + part->p_vaddr;
            recorder_end = recorder_start + part->p_memsz;
        }
    }
    return 0;
}

static int64_t skewed(clockid_t clock, int64_t nanoseconds) {
    static const int64_t wrong_date[] = {0, 400000000, -250000000};
    static const double drift[] = {0, 0.02, -0.015};
    if (clock == CLOCK_REALTIME) {
        return nanoseconds + wrong_date[host];
    }
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW) {
        const int64_t earlier_boot = host * INT64_C(1000000000000);
        return nanoseconds + (int64_t)(drift[host] * (double)nanoseconds) + earlier_boot;
    }
    return nanoseconds;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec* time) {
    if (host < 0) {
        char name[65] = "";
        gethostname(name, sizeof(name) - 1);
        dl_iterate_phdr(find_recorder, NULL);
        host = strcmp(name, "h2") == 0 ? 1 : strcmp(name, "h3") == 0 ? 2 : 0;
    }
    const uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    const int status = (int)syscall(SYS_clock_gettime, clock, time);
    if (status == 0 && caller >= recorder_start && caller < recorder_end) {
        const int64_t now = skewed(clock, time->tv_sec * INT64_C(1000000000) + time->tv_nsec);
        *time = (struct timespec){now / 1000000000, now % 1000000000};
    }
    return status;
}
