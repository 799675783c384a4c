/* A timer's handler leaves by siglongjmp, as a time-out does, and mostly from within the recorder.
 * Afterwards the main thread waits half a second for another. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "work.h"

static sigjmp_buf back;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

FUNCTION static void step(void) {
    if (pthread_mutex_trylock(&mutex) == 0) {
        pthread_mutex_unlock(&mutex);
    }
}

static void on_alarm(int signal) {
    siglongjmp(back, signal); /* NOLINT(bugprone-signal-handler) */
}

FUNCTION static void* guilty(void* argument) {
    sleep_ms(500);
    return argument;
}

int main(void) {
    signal(SIGALRM, on_alarm);
    for (volatile int round = 0; round < 100; ++round) {
        if (sigsetjmp(back, 1) == 0) {
            ualarm(300, 0);
            for (;;) {
                step();
            }
        }
    }
    pthread_t thread;
    pthread_create(&thread, NULL, guilty, NULL);
    pthread_join(thread, NULL);
    return 0;
}
