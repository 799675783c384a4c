/* A thread waits half a second for a mutex, and then the first thread as long for its end. */
#include <threads.h>

#include "work.h"

static mtx_t mutex;

static int work_when_let_in(void* unused) {
    (void)unused;
    CHECK(mtx_trylock(&mutex) == thrd_busy);
    CHECK(mtx_lock(&mutex) == thrd_success);
    sleep_ms(500);
    CHECK(mtx_unlock(&mutex) == thrd_success);
    return -7;
}

int main(void) {
    thrd_t thread;
    int result = 0;
    mtx_init(&mutex, mtx_plain);
    mtx_lock(&mutex);
    CHECK(thrd_create(&thread, work_when_let_in, NULL) == thrd_success);
    sleep_ms(500);
    mtx_unlock(&mutex);
    CHECK(thrd_join(thread, &result) == thrd_success && result == -7);
    return 0;
}
