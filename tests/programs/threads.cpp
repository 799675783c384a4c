// Programs without MPI. In those that plant a wait, the main thread waits half a second.

#include <poll.h>
#include <pthread.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

#include "work.h"

namespace physics {

FUNCTION void guilty(int ms) {
    sleep_ms(ms);
}

}  // namespace physics

namespace {

template <class Mutex, class Waiter>
void contend() {
    Mutex mutex;
    std::atomic<bool> is_held = false;
    std::thread holder([&] {
        const std::lock_guard lock(mutex);
        is_held = true;
        physics::guilty(500);
    });
    while (!is_held) {
        sleep_ms(1);
    }
    { const Waiter lock(mutex); }
    holder.join();
}

void condition() {
    std::mutex mutex;
    std::condition_variable changed;
    bool is_ready = false;
    std::thread producer([&] {
        physics::guilty(500);
        const std::lock_guard lock(mutex);
        is_ready = true;
        changed.notify_one();
    });
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_ready; });
    lock.unlock();
    producer.join();
}

void barrier() {
    pthread_barrier_t meeting;
    pthread_barrier_init(&meeting, nullptr, 2);
    std::thread late([&] {
        pthread_barrier_wait(&meeting);
        physics::guilty(500);
        pthread_barrier_wait(&meeting);
    });
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    late.join();
}

void join() {
    std::thread(physics::guilty, 500).join();
}

void hot_mutex() {
    std::mutex mutex;
    std::thread([&] {
        for (int round = 0; round < 1'000'000; ++round) {
            const std::lock_guard lock(mutex);
        }
    }).join();
}

void many_threads() {
    for (int round = 0; round < 1000; ++round) {
        std::thread([] {}).join();
    }
}

void leaves_one_waiting() {
    std::thread([] {
        static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
        static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        pthread_mutex_lock(&mutex);
        pthread_cond_wait(&never, &mutex);
    }).detach();
    sleep_ms(200);
}

FUNCTION void read_slowly(int descriptor) {
    char byte = 0;
    CHECK(read(descriptor, &byte, 1) == 1);
}

// Its samples come while it computes, and must not end the sleeps and reads in between.
void blocks() {
    int ends[2];
    CHECK(pipe(ends) == 0);
    std::thread writer([&] {
        for (int round = 0; round < 300; ++round) {
            compute_ms(1);
            sleep_ms(1);
        }
        CHECK(write(ends[1], "x", 1) == 1);
    });
    read_slowly(ends[0]);
    writer.join();
}

std::atomic<int> signals_seen[NSIG];

void handles_signals() {
    std::thread([] {}).join();
    for (const int number : {SIGPROF, SIGALRM, SIGURG}) {
        CHECK(std::signal(number, [](int seen) { ++signals_seen[seen]; }) == SIG_DFL);
    }
    const itimerval often{{0, 5000}, {0, 5000}};
    setitimer(ITIMER_PROF, &often, nullptr);
    setitimer(ITIMER_REAL, &often, nullptr);
    compute_ms(300);
    raise(SIGURG);
    CHECK(signals_seen[SIGPROF] > 10 && signals_seen[SIGALRM] > 10 && signals_seen[SIGURG] == 1);
}

void blocks_signals() {
    std::thread([] {}).join();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    compute_ms(300);
    const timespec moment{0, 1'000'000};
    CHECK(ppoll(nullptr, 0, &moment, &before) == 0);
    CHECK(sigtimedwait(&all, nullptr, &moment) == -1);
    signalfd_siginfo info{};
    CHECK(read(signalfd(-1, &all, SFD_NONBLOCK), &info, sizeof(info)) == -1);
}

void coroutine() {
    std::thread([] {}).join();
    static struct {
        char guard[16384];
        char stack[1024];
    } memory;
    static ucontext_t caller;
    static ucontext_t callee;
    compute_ms(1);  // Binding its symbols takes more stack.
    getcontext(&callee);
    callee.uc_stack = {memory.stack, 0, sizeof(memory.stack)};
    callee.uc_link = &caller;
    makecontext(
        &callee, [] { compute_ms(200); }, 0);
    swapcontext(&caller, &callee);
    for (const char byte : memory.guard) {
        CHECK(byte == 0);
    }
}

FUNCTION void throw_from(int depth) {
    if (depth == 0) {
        compute_ms(0.2);
        throw std::runtime_error("thrown");
    }
    throw_from(depth - 1);
    STAY();
}

// Out of a wrapped call, from a signal handler.
void jump_out_of_a_sleep() {
    static sigjmp_buf target;
    std::signal(SIGALRM, [](int /*number*/) { siglongjmp(target, 1); });
    if (sigsetjmp(target, 1) == 0) {
        const itimerval soon{{0, 0}, {0, 20'000}};
        setitimer(ITIMER_REAL, &soon, nullptr);
        sleep_ms(60'000);
    }
}

void jumps() {
    std::thread([] {}).join();
    int caught = 0;
    for (int round = 0; round < 500; ++round) {
        try {
            throw_from(20);
        } catch (const std::runtime_error&) {
            ++caught;
        }
    }
    CHECK(caught == 500);
    jump_out_of_a_sleep();
    pthread_t sleeper{};
    const auto sleep_for_ever = [](void* nothing) {
        sleep_ms(60'000);
        return nothing;
    };
    pthread_create(&sleeper, nullptr, sleep_for_ever, nullptr);
    pthread_cancel(sleeper);
    pthread_join(sleeper, nullptr);
    join();
}

// The parent, a forked child and the program that the child becomes each wait for a thread.
void forks() {
    join();
    const pid_t child = fork();
    if (child == 0) {
        join();
        execl("/proc/self/exe", "threads", "join", nullptr);
    }
    int status = 1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

void writes_a_file() {
    std::thread([] {}).join();
    static char block[1000];
    FILE* file = fopen("data", "w+");
    CHECK(fwrite(block, 10, 100, file) == 100 && fflush(file) == 0);
    CHECK(pwrite(fileno(file), block, 24, 1000) == 24);
    CHECK(pread(fileno(file), block, 1000, 500) == 524);
    fclose(file);
}

}  // namespace

int main(int argc, char** argv) {
    const Scenario scenarios[] = {
        {"mutex", contend<std::mutex, std::unique_lock<std::mutex>>},
        {"rwlock", contend<std::shared_mutex, std::shared_lock<std::shared_mutex>>},
        {"condition", condition},
        {"barrier", barrier},
        {"join", join},
        {"hot_mutex", hot_mutex},
        {"many_threads", many_threads},
        {"leaves_one_waiting", leaves_one_waiting},
        {"blocks", blocks},
        {"handles_signals", handles_signals},
        {"jumps", jumps},
        {"forks", forks},
        {"writes_a_file", writes_a_file},
        {"blocks_signals", blocks_signals},
        {"coroutine", coroutine},
        {nullptr, nullptr}};
    find_scenario(argv[argc - 1], scenarios)->run();
    puts("done");
}
