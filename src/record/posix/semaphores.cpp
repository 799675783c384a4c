// POSIX semaphores, on which Python builds its locks too. Only waits that block are recorded, and
// only posts for which somebody waits.

#include <semaphore.h>

#include "record/core/wakeups.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using SemaphoreFunction = Next<Word(Word, Word, Word, Word)>;

constexpr Word page_size = 4096;

// How glibc has laid a sem_t out since 2.21.
struct SemaphoreState {
    std::atomic<uint32_t> value;
    std::atomic<uint32_t> waiters;
    int is_shared;
};

// A named semaphore has a page of its own, which lies elsewhere in each process that opens it.
struct NamedSemaphore {
    std::atomic<Word> address;
    std::atomic<uint64_t> name;
};

constinit NamedSemaphore named_semaphores[4096] = {};

NamedSemaphore& slot_of(Word semaphore) {
    return named_semaphores[semaphore / page_size % std::size(named_semaphores)];
}

// Of an unnamed one in shared memory, only the place within its page is the same everywhere.
WakeKey key_of_semaphore(Word semaphore) {
    if (pointer_in<SemaphoreState>(semaphore)->is_shared == 0) {
        return key_of(Awaited::Semaphore, mixed(this_process.id(), semaphore));
    }
    const NamedSemaphore& named = slot_of(semaphore);
    return key_of(Awaited::Semaphore,
                  named.address == semaphore ? named.name.load() : semaphore % page_size);
}

Word await(const Registers& from, SemaphoreFunction& next, Word semaphore, Word b, Word c) {
    const auto real = [&] { return next(semaphore, b, c, 0); };
    const bool blocks =
        this_thread.location() != nullptr &&
        pointer_in<SemaphoreState>(semaphore)->value.load(std::memory_order_relaxed) == 0;
    Location* location = blocks ? location_for_users_call(from) : nullptr;
    if (location == nullptr) {
        return real();
    }
    const WakeKey key = key_of_semaphore(semaphore);
    RuntimeCall call(*location, Region::sem_wait, from);
    const Word outcome = run_until_woken(call, real, [&](Word result, WakeKeys& keys) {
        if (static_cast<int>(result) == 0) {
            keys.add(key);
        }
    });
    if (static_cast<int>(outcome) != 0) {
        call.mark_as_in_vain();
    }
    return outcome;
}

}  // namespace

#define WAITSCOPE_SEMAPHORE_WRAPPER(name)               \
    WAITSCOPE_WRAPPER(name, 3) {                        \
        static constinit SemaphoreFunction next{#name}; \
        return await(caller(), next, a, b, c);          \
    }

WAITSCOPE_SEMAPHORE_WRAPPER(sem_wait)
WAITSCOPE_SEMAPHORE_WRAPPER(sem_timedwait)
WAITSCOPE_SEMAPHORE_WRAPPER(sem_clockwait)

WAITSCOPE_WRAPPER(sem_post, 1) {
    static constinit SemaphoreFunction next{"sem_post"};
    const Registers from = caller();
    const bool is_awaited =
        this_thread.location() != nullptr &&
        pointer_in<SemaphoreState>(a)->waiters.load(std::memory_order_relaxed) > 0;
    Location* location = is_awaited ? location_for_users_call(from) : nullptr;
    if (location == nullptr) {
        return next(a, 0, 0, 0);
    }
    RuntimeCall call(*location, Region::sem_post, from);
    call.write(wakes(key_of_semaphore(a)));
    return call.run(next, a, 0, 0, 0);
}

WAITSCOPE_WRAPPER(sem_open, 4) {
    static constinit SemaphoreFunction next{"sem_open"};
    const Word semaphore = next(a, b, c, d);
    if (pointer_in<sem_t>(semaphore) != SEM_FAILED) {
        slot_of(semaphore).name = hash_of(file_name_of(pointer_in<char>(a)));
        slot_of(semaphore).address = semaphore;
    }
    return semaphore;
}

}  // namespace waitscope::record
