/* Looks at what the C library and the loader keep for the program. Each scenario checks itself. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

static void* nothing(void* argument) {
    return argument;
}

/* Each of these is the first use of its wrapper, and the first starts the recording. */
static void call_wrappers(void) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    pthread_create(&thread, NULL, nothing, NULL);
    pthread_join(thread, NULL);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    CHECK(write(STDOUT_FILENO, "", 0) == 0);
    sleep_ms(1);
}

static void error_that_was_taken(void) {
    CHECK(dlopen("libnot_there.so", RTLD_NOW) == NULL);
    const char* message = dlerror();
    call_wrappers();
    CHECK(strncmp(message, "libnot_there.so: cannot open", 28) == 0);
    CHECK(dlerror() == NULL);
}

static void error_that_is_pending(void) {
    CHECK(dlopen("libnot_there.so", RTLD_NOW) == NULL);
    call_wrappers();
    const char* message = dlerror();
    CHECK(message != NULL && strncmp(message, "libnot_there.so: cannot open", 28) == 0);
}

static void error_number(void) {
    errno = EDOM;
    call_wrappers();
    compute_ms(50);
    CHECK(errno == EDOM);
}

/* This program has none of these runtimes. */
extern int MPI_Init(int*, char***) __attribute__((weak));
extern void omp_set_lock(void*) __attribute__((weak));
extern int clFinish(void*) __attribute__((weak));

static void absent_functions(void) {
    call_wrappers();
    CHECK(MPI_Init == NULL && omp_set_lock == NULL && clFinish == NULL);
    void* self = dlopen(NULL, RTLD_NOW);
    const char* const names[] = {"MPI_Bcast_c", "PMPI_Init", "GOMP_parallel", "clFinish"};
    for (size_t index = 0; index < sizeof(names) / sizeof(*names); ++index) {
        CHECK(dlsym(RTLD_DEFAULT, names[index]) == NULL && dlerror() != NULL);
        CHECK(dlsym(RTLD_NEXT, names[index]) == NULL && dlerror() != NULL);
        CHECK(dlsym(self, names[index]) == NULL && dlerror() != NULL);
    }
    CHECK(dlsym(RTLD_DEFAULT, "pthread_join") != NULL && dlerror() == NULL);
}

static volatile sig_atomic_t signals_seen;

static void count_signal(int signal) {
    (void)signal;
    ++signals_seen;
}

static void signal_actions(void) {
    call_wrappers();
    struct sigaction action = {.sa_handler = count_signal, .sa_flags = SA_RESETHAND};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(sigaction(SIGUSR1, NULL, &action) == 0);
    CHECK(action.sa_handler == count_signal && (action.sa_flags & SA_SIGINFO) == 0);
    raise(SIGUSR1);
    CHECK(signals_seen == 1);
    CHECK(signal(SIGUSR1, count_signal) == SIG_DFL);
    /* System V's function is deprecated, and so cannot be named without a warning. */
    sighandler_t (*system_v_set)(int, sighandler_t) = NULL;
    *(void**)&system_v_set = dlsym(RTLD_DEFAULT, "sigset");
    CHECK(system_v_set(SIGUSR1, count_signal) == count_signal);
    CHECK(signal(SIGUSR1, SIG_IGN) == count_signal);
}

/* UCX replaces these with code that a signal handler must not run, and so must not the recorder. */
static volatile sig_atomic_t memory_calls;

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
    ++memory_calls;
    return mmap64(address, size, protection, flags, file, offset);
}

static void memory_hooks(void) {
    call_wrappers();
    compute_ms(50);
    CHECK(memory_calls == 0);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"error_that_was_taken", error_that_was_taken},
                                  {"error_that_is_pending", error_that_is_pending},
                                  {"error_number", error_number},
                                  {"absent_functions", absent_functions},
                                  {"signal_actions", signal_actions},
                                  {"memory_hooks", memory_hooks},
                                  {NULL, NULL}};
    find_scenario(argv[argc - 1], scenarios)->run();
    return 0;
}
