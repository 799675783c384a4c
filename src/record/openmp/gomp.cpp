// GCC's libgomp has no tool interface, so its entry points are wrapped.

#include "record/core/call.h"
#include "record/core/team.h"
#include "record/openmp/invocation.h"
#include "record/threads/locks.h"

namespace waitscope::record::gomp {
namespace {

struct ParallelRegion {
    Word reductions;  // GOMP_parallel_reductions reads this from the start of the data.
    Outlined* body;
    void* data;
    const Runtime* runtime;
    Team* team;
};

// A thread that has cancelled its region must not complete a barrier that the others are leaving.
void meet_team(const Runtime& runtime) {
    constexpr int cancel_parallel = 1;
    if (runtime.is_cancelled == nullptr) {
        Invocation{Function::GOMP_barrier, {}, runtime, {}}();
    } else if (!runtime.is_cancelled(cancel_parallel)) {
        Invocation{Function::GOMP_barrier_cancel, {}, runtime, {}}();
    }
}

// The barrier that ends a region is inside libgomp, so the threads are taken through one before it.
void run_member(void* data) {
    const ParallelRegion region = *static_cast<ParallelRegion*>(data);
    const Runtime& runtime = *region.runtime;
    const auto thread_number = static_cast<uint32_t>(runtime.thread_number());
    set_threads_runtime(runtime);
    Location* location = nullptr;
    {
        const Busy busy;
        location = region.team->begin(thread_number, runtime.team_size(), caller().sp);
    }
    region.body(region.data);
    // After a fork, the child has no part in the region's recording.
    const bool is_recorded = is_still_ours(location);
    if (const Busy busy; is_recorded) {
        const uint64_t time = location->now();
        location->leave_to(time, Region::OmpParallel);
        // When a region is cancelled, some threads are in a barrier that the others never reach. It
        // stands for their last one, so that all members have the same number of barriers.
        if (location->openmp.membership.cancellable_barriers <= region.team->whole_barriers) {
            location->arrive(time);
            location->enter(time, Region::OmpImplicitBarrier, 0, Frame::InRuntime);
        }
    }
    meet_team(runtime);
    if (const Busy busy; is_recorded) {
        region.team->end(thread_number);
    }
}

Word parallel(Invocation& call) {
    this_process.prepare();
    Team* team = nullptr;
    if (!is_in_python_package(call.words[0])) {
        if (const Access access(Access::If::Wanted, call.from.sp); access) {
            team =
                Team::fork(*access, call.from, call.words[0], static_cast<uint32_t>(call.words[2]));
        }
    }
    if (team == nullptr) {
        set_threads_runtime(call.runtime);
        return call();
    }
    const Word reductions =
        call.function == Function::GOMP_parallel_reductions ? *pointer_in<Word>(call.words[1]) : 0;
    ParallelRegion region{reductions, pointer_in<Outlined>(call.words[0]),
                          pointer_in<void>(call.words[1]), &call.runtime, team};
    call.words[0] = reinterpret_cast<Word>(run_member);
    call.words[1] = reinterpret_cast<Word>(&region);
    const Word result = call();
    const Busy busy;
    team->join();
    return result;
}

Word begin_loop(Invocation& call) {
    if (const Access access(Access::If::Recorded, call.from.sp); access) {
        enter_loop(*access, call.from);
    }
    return call();
}

// A loop that was made together with its parallel region has no start.
void leave_loop(const Invocation& call) {
    const Access access(Access::If::Recorded, call.from.sp);
    if (access && access->path().entered().region == Region::OmpLoop) {
        access->leave(access->now());
    }
}

Word end_loop(Invocation& call) {
    leave_loop(call);
    return call();
}

Word end_with_barrier(Invocation& call) {
    leave_loop(call);
    return timed<Region::OmpImplicitBarrier>(call);
}

// A thread that wakes late may be told of a cancellation that came after its barrier, so it is the
// first to wake that says whether a barrier was whole.
template <Handler* Barrier>
Word cancellable(Invocation& call) {
    const Word result = Barrier(call);
    const bool is_cancelled = static_cast<uint8_t>(result) != 0;
    if (Location* location = call.location(); location != nullptr && location->team() != nullptr) {
        TeamMembership& membership = location->openmp.membership;
        ++membership.cancellable_barriers;
        if (!is_cancelled) {
            membership.team->whole_barriers.store(membership.cancellable_barriers,
                                                  std::memory_order_release);
        }
    }
    return result;
}

// A team's `ordered` blocks follow each other as if they had one lock.
Lock lock_of(const Invocation& call, const Location& location) {
    const void* address = pointer_in<const void>(call.words[0]);
    if (call.function == Function::GOMP_critical_start ||
        call.function == Function::GOMP_critical_end) {
        address = &call.runtime;
    } else if (call.function == Function::GOMP_ordered_start ||
               call.function == Function::GOMP_ordered_end) {
        address =
            location.team() != nullptr ? static_cast<const void*>(location.team()) : &location;
    }
    return {trace::Paradigm::OpenMp, address};
}

template <Region R>
Word acquire(Invocation& call) {
    Location* location = call.location();
    if (location == nullptr) {
        return call();
    }
    constexpr bool is_test = R == Region::omp_test_lock || R == Region::omp_test_nest_lock;
    RuntimeCall recorded(*location, R, call.from);
    const Lock lock = lock_of(call, *location);
    if (!is_test) {
        lock.note_wait(*location);
    }
    const Word result = recorded.run(call);
    if (!is_test || static_cast<int>(result) != 0) {
        recorded.with_location([&](Location& own) { lock.acquired(own, recorded.time()); });
    } else {
        recorded.mark_as_in_vain();
    }
    return result;
}

Word release(Invocation& call) {
    if (const Access access(Access::If::Recorded, call.from.sp); access) {
        lock_of(call, *access).released(*access, access->now());
    }
    return call();
}

// Only the threads that do not run the block wait here, in a barrier that is not otherwise seen.
Word await_single(Invocation& call) {
    Location* location = call.location();
    if (location == nullptr) {
        return call();
    }
    DeferredCall barrier(*location, Region::OmpImplicitBarrier, call.from);
    const Word copied_data = barrier.run(call);
    if (copied_data != 0) {
        barrier.write([](uint64_t /*time*/) {});
    }
    return copied_data;
}

Word end_task_reduction(Invocation& call) {
    const bool is_cancelled = static_cast<uint8_t>(call.words[0]) != 0;
    return is_cancelled ? call() : timed<Region::OmpImplicitBarrier>(call);
}

Word end_old_parallel(Invocation& call) {
    if (call.location(Access::If::Wanted) != nullptr) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.note_parallelism();
        this_process.report_loss(
            is_reported, "parallel regions that GCC 4.8 or older has compiled are not recorded");
    }
    return call();
}

}  // namespace

constinit thread_local uintptr_t return_address_in_program = 0;

Word dispatch(Handler* how, Runtimes recorded, Function function, const Registers& from,
              const Arguments& words) {
    Invocation call{function, from, runtime_for(from.pc), words};
    if (call.runtime[function] == nullptr) {
        end_for_lack_of(name_of(function));
    }
    if (call.runtime.is_gnu || recorded == Runtimes::All) {
        return how(call);
    }
    return_address_in_program = from.pc + 1;
    return call();
}

#define WAITSCOPE_GOMP_WRAPPER(name, how)                                                      \
    WAITSCOPE_WRAPPER(name, 11) {                                                              \
        return dispatch(how, Runtimes::Gnu, Function::name, caller(), {WAITSCOPE_WORDS_11()}); \
    }
WAITSCOPE_GOMP_FUNCTIONS(WAITSCOPE_GOMP_WRAPPER)

}  // namespace waitscope::record::gomp
