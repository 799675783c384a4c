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

static void doacross(void) {
#pragma omp parallel for num_threads(2) ordered(1) schedule(static, 1)
    for (int index = 0; index < 2; ++index) {
#pragma omp ordered depend(sink : index - 1)
        if (index == 0) {
            guilty();
        }
#pragma omp ordered depend(source)
    }
}

/* With GCC, its wait has more arguments than any other function of the runtime. */
static void deep_doacross(void) {
#define ONCE(name) for (int name = 0; name < 1; ++name)
#define INNER b, c, d, e, f, g, h, i, j, k, l, m
    int done[4] = {0};
#pragma omp parallel for num_threads(2) ordered(13) schedule(static, 1)
    for (int index = 0; index < 4; ++index) {
        ONCE(b)
        ONCE(c) ONCE(d) ONCE(e) ONCE(f) ONCE(g) ONCE(h) ONCE(i) ONCE(j) ONCE(k) ONCE(l) ONCE(m) {
#pragma omp ordered depend(sink : index - 1, INNER)
            CHECK(index == 0 || done[index - 1]);
            sleep_ms(10);
            done[index] = 1;
#pragma omp ordered depend(source)
        }
    }
}

static void ordered(void) {
#pragma omp parallel for num_threads(2) ordered schedule(static, 1)
    for (int index = 0; index < 2; ++index) {
#pragma omp ordered
        if (index == 0) {
            guilty();
        }
    }
}

static void copyprivate(void) {
#pragma omp parallel num_threads(2)
    {
        int value = 0;
#pragma omp single copyprivate(value)
        {
            guilty();
            value = 7;
        }
        CHECK(value == 7);
    }
}

/* For a reduction over tasks, GCC starts the loop with GOMP_loop_start. */
static void task_reduction(void) {
    static int sum;
#pragma omp parallel num_threads(2)
    {
#pragma omp for reduction(task, + : sum) schedule(dynamic)
        for (int index = 0; index < 2; ++index) {
            if (index == 0) {
                guilty();
            }
            ++sum;
        }
        STAY();
    }
    CHECK(sum == 2);
}

static void add_up_in_teams(int teams) {
    int sum = 0;
#pragma omp teams distribute parallel for num_teams(teams) thread_limit(2) reduction(+ : sum)
    for (int index = 0; index < 100; ++index) {
        sum += index;
    }
    CHECK(sum == 4950);
}

static void teams(void) {
    add_up_in_teams(1);
    add_up_in_teams(2);
    barrier();
}

/* LLVM runs this task on helper threads, which it keeps idle from then on. */
static void target(void) {
    int value = 0;
#pragma omp target nowait map(value)
    ++value;
#pragma omp taskwait
    CHECK(value == 1);
    barrier();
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

static int chain(int length) {
    int rest = 0;
    if (length > 0) {
#pragma omp task shared(rest)
        rest = chain(length - 1) + 1;
#pragma omp taskwait
    }
    return rest;
}

static void long_chain(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    CHECK(chain(12000) == 12000);
}

static void blocks_in_critical(void) {
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 3; ++round) {
#pragma omp critical
        CHECK(system("sleep 0.05") == 0);
    }
}

static void cancels(void) {
    for (int round = 0; round < 200; ++round) {
#pragma omp parallel num_threads(2)
        {
#pragma omp barrier
            if (omp_get_thread_num() == round % 2) {
                compute_ms(round % 3 == 0 ? 0.2 : 0);
#pragma omp cancel parallel
            }
            if (round % 4 < 2) {
#pragma omp barrier
            }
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
                                  {"doacross", doacross},
                                  {"deep_doacross", deep_doacross},
                                  {"ordered", ordered},
                                  {"copyprivate", copyprivate},
                                  {"task_reduction", task_reduction},
                                  {"teams", teams},
                                  {"target", target},
                                  {"long_chain", long_chain},
                                  {"blocks_in_critical", blocks_in_critical},
                                  {"cancels", cancels},
                                  {"forks", forks},
                                  {"region_in_task", region_in_task},
                                  {NULL, NULL}};
    find_scenario(argv[argc - 1], scenarios)->run();
    return 0;
}
