/* In the scenarios before `tasks`, one thread waits half a second. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

/* From omp.h, which GCC and Clang keep apart. Any runtime's lock fits into this. */
typedef struct {
    void* words[8];
} Lock;
int omp_get_thread_num(void);
void omp_set_max_active_levels(int levels);
void omp_init_nest_lock(Lock* lock);
void omp_set_nest_lock(Lock* lock);
void omp_unset_nest_lock(Lock* lock);

FUNCTION static void guilty(void) {
    sleep_ms(500);
}

static void imbalance(void) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int index = 0; index < 2; ++index) {
        if (index == 0) {
            guilty();
        }
    }
}

static void barrier(void) {
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 1) {
            guilty();
        }
#pragma omp barrier
        STAY();
    }
}

static void critical(void) {
#pragma omp parallel num_threads(2)
    {
        sleep_ms(omp_get_thread_num() * 100L);
#pragma omp critical(named)
        if (omp_get_thread_num() == 0) {
            sleep_ms(100);
            guilty();
        }
    }
}

static void locks(void) {
    static Lock lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        sleep_ms(omp_get_thread_num() * 100L);
        omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock);
        if (omp_get_thread_num() == 0) {
            sleep_ms(100);
            guilty();
        }
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
    }
}

static void nested(void) {
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; ++round) {
#pragma omp parallel num_threads(2)
        {
            const int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2 + round % 2)
            if (round == 0 && outer == 1 && omp_get_thread_num() == 1) {
                guilty();
            }
        }
    }
}

static void serial(void) {
    guilty();
#pragma omp parallel num_threads(2)
    STAY();
}

/* The unlock is a tail call. */
static void mutex(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel num_threads(2)
    {
        pthread_mutex_lock(&lock);
        guilty();
        pthread_mutex_unlock(&lock);
    }
}

static int fibonacci(int n) {
    int a = n;
    int b = 0;
    if (n >= 2) {
#pragma omp task shared(a)
        a = fibonacci(n - 1);
#pragma omp task shared(b) untied
        b = fibonacci(n - 2);
#pragma omp taskwait
    }
    return a + b;
}

static void tasks(void) {
    int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        CHECK(fibonacci(10) == 55);
#pragma omp taskloop num_tasks(4) reduction(+ : sum)
        for (unsigned long index = 1; index <= 4; ++index) {
            sleep_ms(100);
            sum += (int)index;
        }
    }
    CHECK(sum == 10);
}

static void cancels(void) {
    for (int round = 0; round < 200; ++round) {
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == round % 2) {
            compute_ms(0.2);
#pragma omp cancel parallel
        }
    }
}

static void forks(void) {
    pid_t child = 0;
#pragma omp parallel num_threads(1)
    child = fork();
    int status = 1;
    CHECK(child == 0 || (waitpid(child, &status, 0) == child && status == 0));
}

static void region_in_task(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp task
#pragma omp parallel num_threads(2)
    sleep_ms(1);
}

int main(int argc, char** argv) {
    const Scenario scenarios[] = {{"imbalance", imbalance},
                                  {"barrier", barrier},
                                  {"critical", critical},
                                  {"locks", locks},
                                  {"nested", nested},
                                  {"serial", serial},
                                  {"tasks", tasks},
                                  {"mutex", mutex},
                                  {"cancels", cancels},
                                  {"forks", forks},
                                  {"region_in_task", region_in_task},
                                  {NULL, NULL}};
    find_scenario(argv[argc - 1], scenarios)->run();
    return 0;
}
