/* Keeps the loader busy while the recorder takes stacks. Built with PLUGIN, it is a library for
 * that. */
#include "work.h"

#ifdef PLUGIN

FUNCTION void PLUGIN(double ms) {
    compute_ms(ms);
    STAY();
}

#else

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int is_locked;
static atomic_int is_done;

static FUNCTION void call_plugin(const char* name, double ms) {
    char file[64];
    snprintf(file, sizeof(file), "./%s.so", name);
    void* library = dlopen(file, RTLD_NOW);
    CHECK(library != NULL);
    void (*function)(double) = NULL;
    *(void**)&function = dlsym(library, name);
    function(ms);
    CHECK(dlclose(library) == 0);
}

static int hold_lock(struct dl_phdr_info* info, size_t size, void* data) {
    (void)info, (void)size, (void)data;
    is_locked = 1;
    while (!is_done) {
        sleep_ms(1);
    }
    return 1;
}

static FUNCTION void* work_while_locked(void* unused) {
    is_locked = -1;
    while (is_locked != 1) {
    }
    compute_ms(200);
    is_done = 1;
    return unused;
}

/* This never ends if a sample needs the loader's lock. */
static void lock_is_held(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work_while_locked, NULL);
    while (is_locked != -1) {
    }
    dl_iterate_phdr(hold_lock, NULL);
    pthread_join(thread, NULL);
}

static void* load_often(void* name) {
    for (int round = 0; round < 2000; ++round) {
        call_plugin(name, 0.05);
    }
    return NULL;
}

/* The libraries take each other's addresses, and samples interrupt the loader itself. */
static void come_and_go(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, load_often, "usual");
    load_often("bare");
    pthread_join(thread, NULL);
}

static void* load_once(void* name) {
    call_plugin(name, 200);
    return NULL;
}

static void late_library(const char* name) {
    pthread_t thread;
    pthread_create(&thread, NULL, load_once, (void*)name);
    pthread_join(thread, NULL);
}

static void load_usual(void) {
    late_library("usual");
}

static void load_bare(void) {
    late_library("bare");
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"lock_is_held", lock_is_held},
                                  {"come_and_go", come_and_go},
                                  {"usual", load_usual},
                                  {"bare", load_bare},
                                  {NULL, NULL}};
    find_scenario(argv[argc - 1], scenarios)->run();
    return 0;
}

#endif
