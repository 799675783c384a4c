// Mutexes, read-write locks, condition variables and barriers.

#include "record/core/call.h"
#include "record/system/next.h"
#include "record/system/words.h"
#include "record/threads/c11.h"
#include "record/threads/gil.h"
#include "record/threads/locks.h"
#include "record/torch/gloo.h"

namespace waitscope::record {
namespace {

using LockFunction = Next<int(Word, Word, Word, Word)>;

constinit LockFunction next_trylock{"pthread_mutex_trylock"};

Lock lock_at(Word address) {
    return {trace::Paradigm::Pthread, pointer_in<void>(address)};
}

bool has_acquired(int result) {
    return result == 0 || result == EOWNERDEAD;
}

bool is_for_mutex(Region region) {
    return region >= Region::pthread_mutex_lock && region <= Region::pthread_mutex_unlock;
}

void note_throttled_mutex() {
    static constinit std::atomic<bool> is_noted = false;
    if (!is_noted.load(std::memory_order_relaxed) && !is_noted.exchange(true)) {
        const Busy busy;
        this_process.define(JournalLines().add(
            layout::word::throttled, static_cast<uint64_t>(Region::pthread_mutex_lock), 0, 0));
    }
}

// The interpreter's mutexes and conditions are those of its GIL. Only for a recorded thread.
bool is_from_interpreter(const Registers& from) {
    const Busy busy;
    return this_thread.python_stack() != nullptr &&
           this_thread.unwinder().kind_at(from.pc) == ModuleKind::Interpreter;
}

// The C library knows a mutex's holder even if its acquisition was not recorded. Calls that give up
// after a while are no part of a deadlock.
void note_wait(Location& location, Region region, const Lock& lock, Word address) {
    if (region == Region::pthread_mutex_lock) {
        location.note_lock(&pointer_in<pthread_mutex_t>(address)->__data.__owner);
    } else if (region == Region::pthread_rwlock_rdlock || region == Region::pthread_rwlock_wrlock) {
        lock.note_wait(location);
    }
}

void conclude(const RuntimeCall& call, const Lock& lock, int result) {
    if (has_acquired(result)) {
        call.with_location([&](Location& own) { lock.acquired(own, call.time()); });
    } else {
        call.mark_as_in_vain();
    }
}

int acquire(const Registers& from, Region region, LockFunction& next, Word a, Word b, Word c) {
    Location* location = location_for_users_call(from);
    if (location == nullptr || is_from_interpreter(from)) {
        return next(a, b, c, 0);
    }
    const Lock lock = lock_at(a);
    if (is_for_mutex(region) && lock.is_hot()) {
        note_throttled_mutex();
        if (region == Region::pthread_mutex_trylock) {
            return next(a, 0, 0, 0);
        }
        if (const int result = next_trylock(a, 0, 0, 0); has_acquired(result)) {
            return result;
        }
    }
    RuntimeCall call(*location, region, from);
    note_wait(*location, region, lock, a);
    lock.add_waiter(+1);
    const int result = call.run(next, a, b, c, 0);
    lock.add_waiter(-1);
    conclude(call, lock, result);
    return result;
}

int release(const Registers& from, Region region, LockFunction& next, Word a) {
    if (this_thread.awaits_gil_since != 0) {
        const int result = next(a, 0, 0, 0);
        gil::note_unlock(from, a);
        return result;
    }
    // As a tail call, it may seem to come from a runtime.
    Location* location = Lock::is_held(pointer_in<void>(a))
                             ? Access(Access::If::Recorded, from.sp).get()
                             : location_for_users_call(from);
    if (location == nullptr || is_from_interpreter(from) ||
        (is_for_mutex(region) && !lock_at(a).must_record_release())) {
        return next(a, 0, 0, 0);
    }
    RuntimeCall call(*location, region, from);
    call.with_location([&](Location& own) { lock_at(a).released(own, call.time()); });
    return call.run(next, a, 0, 0, 0);
}

// A wait that timed out was not ended by whoever last released the mutex.
int await(const Registers& from, Region region, LockFunction& next, Word a, Word mutex, Word c,
          Word d) {
    const auto real = [&] { return next(a, mutex, c, d); };
    if (torch::may_await_collective() && !is_from_interpreter(from)) {
        return torch::await_collective(from, a, real);
    }
    Location* location = location_for_users_call(from);
    if (location == nullptr) {
        return real();
    }
    if (is_from_interpreter(from)) {
        if (region != Region::pthread_cond_wait) {
            gil::note_wait(a, mutex);
        }
        return real();
    }
    const Lock lock = lock_at(mutex);
    RuntimeCall call(*location, region, from);
    call.with_location([&](Location& own) { lock.released(own, call.time()); });
    lock.add_waiter(+1);
    const int result = call.run(real);
    lock.add_waiter(-1);
    conclude(call, lock, result);
    return result;
}

int wake(const Registers& from, Region region, LockFunction& next, Word a) {
    torch::note_signal(a);
    Location* location = location_for_users_call(from);
    if (location != nullptr && !is_from_interpreter(from)) {
        return RuntimeCall(*location, region, from).run(next, a, 0, 0, 0);
    }
    if (location != nullptr) {
        gil::note_signal(from, a);
    }
    return next(a, 0, 0, 0);
}

}  // namespace

#define WAITSCOPE_LOCK_WRAPPER(name, arity, how, ...)          \
    WAITSCOPE_WRAPPER(name, arity) {                           \
        static constinit LockFunction next{#name};             \
        return how(caller(), Region::name, next, __VA_ARGS__); \
    }

WAITSCOPE_LOCK_WRAPPER(pthread_mutex_lock, 1, acquire, a, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_mutex_trylock, 1, acquire, a, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_mutex_timedlock, 2, acquire, a, b, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_mutex_clocklock, 3, acquire, a, b, c)
WAITSCOPE_LOCK_WRAPPER(pthread_mutex_unlock, 1, release, a)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_rdlock, 1, acquire, a, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_wrlock, 1, acquire, a, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_tryrdlock, 1, acquire, a, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_trywrlock, 1, acquire, a, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_timedrdlock, 2, acquire, a, b, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_timedwrlock, 2, acquire, a, b, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_rwlock_unlock, 1, release, a)
WAITSCOPE_LOCK_WRAPPER(pthread_cond_wait, 2, await, a, b, 0, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_cond_timedwait, 3, await, a, b, c, 0)
WAITSCOPE_LOCK_WRAPPER(pthread_cond_clockwait, 4, await, a, b, c, d)
WAITSCOPE_LOCK_WRAPPER(pthread_cond_signal, 1, wake, a)
WAITSCOPE_LOCK_WRAPPER(pthread_cond_broadcast, 1, wake, a)

#define WAITSCOPE_C11_WRAPPER(name, recorded_as, how, ...)                 \
    WAITSCOPE_WRAPPER(name, 3) {                                           \
        static constinit LockFunction next{#name};                         \
        return are_c11_threads_the_c_librarys()                            \
                   ? how(caller(), Region::recorded_as, next, __VA_ARGS__) \
                   : next(a, b, c, 0);                                     \
    }

WAITSCOPE_C11_WRAPPER(mtx_lock, pthread_mutex_lock, acquire, a, 0, 0)
WAITSCOPE_C11_WRAPPER(mtx_trylock, pthread_mutex_trylock, acquire, a, 0, 0)
WAITSCOPE_C11_WRAPPER(mtx_timedlock, pthread_mutex_timedlock, acquire, a, b, 0)
WAITSCOPE_C11_WRAPPER(mtx_unlock, pthread_mutex_unlock, release, a)
WAITSCOPE_C11_WRAPPER(cnd_wait, pthread_cond_wait, await, a, b, 0, 0)
WAITSCOPE_C11_WRAPPER(cnd_timedwait, pthread_cond_timedwait, await, a, b, c, 0)
WAITSCOPE_C11_WRAPPER(cnd_signal, pthread_cond_signal, wake, a)
WAITSCOPE_C11_WRAPPER(cnd_broadcast, pthread_cond_broadcast, wake, a)

// A barrier is mostly made before the first thread, and so before the recording starts.
WAITSCOPE_WRAPPER(pthread_barrier_init, 3) {
    static constinit LockFunction next{"pthread_barrier_init"};
    this_process.prepare();
    if (this_process.is_wanted()) {
        lock_at(a).set_barrier_size(static_cast<uint32_t>(c));
    }
    return next(a, b, c, 0);
}

WAITSCOPE_WRAPPER(pthread_barrier_wait, 1) {
    static constinit LockFunction next{"pthread_barrier_wait"};
    const Registers from = caller();
    Location* location = location_for_users_call(from);
    if (location == nullptr) {
        return next(a, 0, 0, 0);
    }
    const Lock barrier = lock_at(a);
    RuntimeCall call(*location, Region::pthread_barrier_wait, from);
    uint32_t round = 0;
    call.with_location([&](Location& own) { round = barrier.arrive(own, call.time()); });
    const int result = call.run(next, a, 0, 0, 0);
    call.with_location([&](Location& own) { barrier.depart(own, call.time(), round); });
    return result;
}

}  // namespace waitscope::record
