/* Has NCCL's name, and like NCCL starts a thread of its own that polls. */
#include <pthread.h>

#include "work.h"

static void* poll_forever(void* argument) {
    for (;;) {
        sleep_ms(1);
    }
    return argument;
}

void start_proxy(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, poll_forever, NULL) == 0);
}
