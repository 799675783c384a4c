// Doacross loops, in which an iteration waits with `ordered depend(sink: ...)` until another has
// reached its `ordered depend(source)`.
//
// In the trace each iteration is a lock, which its source releases and its sinks acquire.

#include <span>

#include "record/core/team.h"
#include "record/openmp/invocation.h"

namespace waitscope::record::gomp {
namespace {

// A wrapper can pass on only so many indices. Once a loop has more, no wait is recorded.
constexpr uint32_t deepest_loop = std::tuple_size_v<Arguments>;
constinit std::atomic<bool> has_deeper_loop = false;

struct IterationLock {
    uint32_t id;
    uint32_t release;  // The acquisition after it is one more.
};

// All threads arrive at the same numbers without sharing anything. The id's top bit keeps it apart
// from real locks.
IterationLock lock_of(const TeamMembership& membership, const Word* iteration) {
    uint64_t hash = 0;
    const auto mix = [&](uint64_t word) {
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    };
    mix(membership.team->region_number());
    mix(membership.doacross_loops);
    for (const Word index : std::span(iteration, membership.doacross_depth)) {
        mix(index);
    }
    return {static_cast<uint32_t>(hash >> 32) | 1U << 31,
            (static_cast<uint32_t>(hash) & INT32_MAX) | 1};
}

bool is_in_doacross_loop(const Location* location) {
    return location != nullptr && location->team() != nullptr &&
           location->openmp.membership.doacross_depth > 0 && !has_deeper_loop;
}

void begin_doacross(const Invocation& call, uint32_t depth) {
    if (depth > deepest_loop) {
        this_process.report_loss(has_deeper_loop,
                                 "doacross loops are not recorded, since one is more than 11 deep");
    }
    if (const Access access(Access::If::Recorded, call.from.sp); access) {
        ++access->openmp.membership.doacross_loops;
        access->openmp.membership.doacross_depth = depth;
        if (call.runtime.is_gnu) {
            enter_loop(*access, call.from);
        }
    }
}

Word begin_gnu_doacross(Invocation& call) {
    begin_doacross(call, static_cast<uint32_t>(call.words[0]));
    return call();
}

Word begin_llvm_doacross(Invocation& call) {
    begin_doacross(call, static_cast<uint32_t>(call.words[2]));
    return call();
}

Word await_iteration(Invocation& call, const Word* iteration) {
    Location* location = call.location();
    if (!is_in_doacross_loop(location)) {
        return call();
    }
    const IterationLock lock = lock_of(location->openmp.membership, iteration);
    RuntimeCall recorded(*location, Region::OmpDoacross, call.from);
    const Word result = recorded.run(call);
    recorded.write(trace::ThreadAcquireLock{trace::Paradigm::OpenMp, lock.id, lock.release + 1});
    return result;
}

Word await_gnu_iteration(Invocation& call) {
    return await_iteration(call, call.words.data());
}

Word await_llvm_iteration(Invocation& call) {
    return await_iteration(call, pointer_in<const Word>(call.words[2]));
}

template <size_t IterationIndex>
Word post_iteration(Invocation& call) {
    if (const Access access(Access::If::Recorded, call.from.sp);
        is_in_doacross_loop(access.get())) {
        const IterationLock lock =
            lock_of(access->openmp.membership, pointer_in<const Word>(call.words[IterationIndex]));
        access->write(access->now(),
                      trace::ThreadReleaseLock{trace::Paradigm::OpenMp, lock.id, lock.release});
    }
    return call();
}

template <Function F>
Word record_gnu_wait(WAITSCOPE_WORDS_11(Word)) {
    return dispatch(await_gnu_iteration, Runtimes::All, F, caller(), {WAITSCOPE_WORDS_11()});
}

template <Function F>
[[gnu::noinline]] Runtime::Entry* choose_gnu_wait(const void* return_address) {
    return has_deeper_loop ? runtime_for(reinterpret_cast<uintptr_t>(return_address) - 1)[F]
                           : record_gnu_wait<F>;
}

}  // namespace

// These must end in a tail call, which leaves any further arguments in their place on the stack.
#define WAITSCOPE_VARIADIC_WRAPPER(name)                                                           \
    WAITSCOPE_WRAPPER(name, 11) {                                                                  \
        return choose_gnu_wait<Function::name>(__builtin_return_address(0))(WAITSCOPE_WORDS_11()); \
    }
WAITSCOPE_VARIADIC_GOMP_FUNCTIONS(WAITSCOPE_VARIADIC_WRAPPER)

#define WAITSCOPE_DOACROSS_WRAPPER(name, how)                                                  \
    WAITSCOPE_WRAPPER(name, 11) {                                                              \
        return dispatch(how, Runtimes::All, Function::name, caller(), {WAITSCOPE_WORDS_11()}); \
    }
WAITSCOPE_DOACROSS_FUNCTIONS(WAITSCOPE_DOACROSS_WRAPPER)

}  // namespace waitscope::record::gomp
