#include "record/threads/gil.h"

#include "record/core/wakeups.h"
#include "record/threads/locks.h"

namespace waitscope::record::gil {
namespace {

// Subinterpreters may have a GIL each.
constinit thread_local Word awaited_condition = 0;
constinit thread_local Word awaited_mutex = 0;

Lock waiters_of(Word condition) {
    return {trace::Paradigm::Pthread, pointer_in<void>(condition)};
}

WakeKey key_of_gil(Word condition) {
    return key_of(Awaited::Gil, mixed(this_process.id(), condition));
}

}  // namespace

void note_wait(Word condition, Word mutex) {
    const Busy busy;
    if (this_thread.awaits_gil_since == 0 && is_still_ours(this_thread.location())) {
        this_thread.awaits_gil_since = this_thread.location()->now();
        awaited_condition = condition;
        awaited_mutex = mutex;
        waiters_of(condition).add_waiter(+1);
    }
}

void note_signal(const Registers& from, Word condition) {
    const Access access(Access::If::Recorded, from.sp);
    if (access && this_thread.awaits_gil_since == 0 && waiters_of(condition).has_waiters()) {
        access->write(access->now(), wakes(key_of_gil(condition)));
    }
}

void note_unlock(const Registers& from, Word mutex) {
    if (mutex != awaited_mutex) {
        return;
    }
    const Access access(Access::If::Recorded, from.sp);
    const uint64_t start = std::exchange(this_thread.awaits_gil_since, 0);
    waiters_of(awaited_condition).add_waiter(-1);
    if (access) {
        const RuntimeCall call(*access, Region::TakeGil, from, start, access->now());
        call.write(woken_by(key_of_gil(awaited_condition)));
        call.mark_as_in_vain();
    }
}

}  // namespace waitscope::record::gil
