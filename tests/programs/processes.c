/* Ways to start and to end a process. Each scenario checks itself, in a process that is recorded.
 */
#include <pthread.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

void use_library(void);

static void* nothing(void* argument) {
    return argument;
}

static void run_thread(void* (*routine)(void*)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void await_success(pid_t child) {
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static int be_child(void* unused) {
    (void)unused;
    use_library();
    sleep_ms(1);
    _exit(0);
}

static void go_on_from(pid_t child) {
    if (child == 0) {
        be_child(NULL);
    }
    await_success(child);
}

static void with_handlers(void) {
    go_on_from(fork());
}

static void without_handlers(void) {
#if __GLIBC_PREREQ(2, 34)
    go_on_from(_Fork());
#endif
    go_on_from((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    static char stack[1 << 18];
    await_success(clone(be_child, stack + sizeof(stack), SIGCHLD, NULL));
}

static void five_children(void) {
    CHECK(system("true") == 0);
    CHECK(pclose(popen("true", "r")) == 0);
    char* const words[] = {"true", NULL};
    pid_t child = 0;
    CHECK(posix_spawnp(&child, words[0], NULL, NULL, words, environ) == 0);
    await_success(child);
    child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execvp(words[0], words);
        _exit(1);
    }
    await_success(child);
    int terminal = 0;
    child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        _exit(0);
    }
    await_success(child);
}

static void* exit_now(void* unused) {
    (void)unused;
    sleep_ms(20);
    exit(0);
}

static void* exit_without_handlers(void* unused) {
    (void)unused;
    sleep_ms(20);
    _exit(0);
}

static void* exit_quickly(void* unused) {
    (void)unused;
    sleep_ms(20);
    quick_exit(0);
}

static void thread_exits_quickly(void) {
    run_thread(exit_quickly);
}

static void thread_exits(void) {
    run_thread(exit_now);
}

static void thread_exits_at_once(void) {
    run_thread(exit_without_handlers);
}

static void fails(void) {
    exit(3);
}

enum { CROWD = 300 };
static pthread_barrier_t all_there;

static void* meet(void* argument) {
    pthread_barrier_wait(&all_there);
    return argument;
}

/* The program has to find descriptors free while its threads are being recorded. */
static void crowd(void) {
    pthread_t threads[CROWD];
    pthread_barrier_init(&all_there, NULL, CROWD);
    for (int index = 0; index < CROWD; ++index) {
        CHECK(pthread_create(&threads[index], NULL, meet, NULL) == 0);
        FILE* file = fopen("/dev/null", "r");
        CHECK(file != NULL && fclose(file) == 0);
    }
    for (int index = 0; index < CROWD; ++index) {
        pthread_join(threads[index], NULL);
    }
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"with_handlers", with_handlers},
                                  {"without_handlers", without_handlers},
                                  {"five_children", five_children},
                                  {"thread_exits", thread_exits},
                                  {"thread_exits_at_once", thread_exits_at_once},
                                  {"thread_exits_quickly", thread_exits_quickly},
                                  {"fails", fails},
                                  {"crowd", crowd},
                                  {NULL, NULL}};
    run_thread(nothing);
    use_library();
    find_scenario(argv[argc - 1], scenarios)->run();
    return 0;
}
