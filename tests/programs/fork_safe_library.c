/* Makes its lock safe across fork, as POSIX recommends. Its handlers run before the recorder's. */
#include <pthread.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

static void take(void) {
    pthread_mutex_lock(&guard);
}

static void give(void) {
    pthread_mutex_unlock(&guard);
}

__attribute__((constructor)) static void set_up(void) {
    pthread_atfork(take, give, give);
}

void use_library(void) {
    take();
    give();
}
