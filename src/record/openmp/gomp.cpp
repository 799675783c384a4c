// GCC's libgomp has no tool interface, so its entry points are wrapped.

#include <utility>

#include "record/core/call.h"
#include "record/core/crew.h"
#include "record/openmp/gomp_runtime.h"
#include "record/threads/locks.h"

namespace waitscope::record::gomp {
namespace {

using Outlined = void(void*);

struct Invocation {
    Word operator()() const {
        const std::array<Word, 11>& w = words;
        return runtime[function](w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
    }

    Location* location(Access::If condition = Access::If::Recorded) const {
        return Access(condition, from.sp).get();
    }

    Function function;
    Registers from;
    const Runtime& runtime;
    std::array<Word, 11> words;
};

struct ParallelRegion {
    Word reductions;  // GOMP_parallel_reductions reads this from the start of the data.
    Outlined* body;
    void* data;
    const Runtime* runtime;
    Crew* crew;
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
    const auto index = static_cast<uint32_t>(runtime.thread_number());
    set_threads_runtime(runtime);
    Location* location = nullptr;
    {
        const Busy busy;
        location = region.crew->begin(index, runtime.team_size(), caller().sp);
    }
    region.body(region.data);
    // After a fork, the child has no part in the region's recording.
    const bool is_recorded = location != nullptr && this_thread.location() == location;
    if (const Busy busy; is_recorded) {
        const uint64_t time = location->now();
        location->leave_to(time, Region::OmpParallel);
        location->arrive(time);
        location->enter(time, Region::OmpImplicitBarrier, 0, Frame::InRuntime);
    }
    meet_team(runtime);
    if (const Busy busy; is_recorded) {
        region.crew->end(index);
    }
}

Word parallel(Invocation& call) {
    this_process.prepare();
    Crew* crew = nullptr;
    if (const Access access(Access::If::Wanted, call.from.sp); access) {
        crew = Crew::fork(*access, call.from, call.words[0], static_cast<uint32_t>(call.words[2]));
    }
    if (crew == nullptr) {
        set_threads_runtime(call.runtime);
        return call();
    }
    const Word reductions =
        call.function == Function::GOMP_parallel_reductions ? *pointer_in<Word>(call.words[1]) : 0;
    ParallelRegion region{reductions, pointer_in<Outlined>(call.words[0]),
                          pointer_in<void>(call.words[1]), &call.runtime, crew};
    call.words[0] = reinterpret_cast<Word>(run_member);
    call.words[1] = reinterpret_cast<Word>(&region);
    const Word result = call();
    const Busy busy;
    crew->join();
    return result;
}

template <Region R>
Word timed(Invocation& call) {
    Location* location = call.location();
    return location == nullptr ? call() : RuntimeCall(*location, R, call.from).run(call);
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

Lock lock_of(const Invocation& call) {
    const bool is_unnamed = call.function == Function::GOMP_critical_start ||
                            call.function == Function::GOMP_critical_end;
    return {trace::Paradigm::OpenMp,
            is_unnamed ? &call.runtime : pointer_in<const void>(call.words[0])};
}

template <Region R>
Word acquire(Invocation& call) {
    Location* location = call.location();
    if (location == nullptr) {
        return call();
    }
    RuntimeCall recorded(*location, R, call.from);
    const Word result = recorded.run(call);
    if ((R != Region::omp_test_lock && R != Region::omp_test_nest_lock) ||
        static_cast<int>(result) != 0) {
        lock_of(call).acquired(*location, recorded.time());
    }
    return result;
}

Word release(Invocation& call) {
    if (const Access access(Access::If::Recorded, call.from.sp); access) {
        lock_of(call).released(*access, access->now());
    }
    return call();
}

// A task's data has a layout that libgomp relies on, so the function to run cannot travel in it.
// Each such function gets a stand-in of its own instead.
constexpr size_t most_task_bodies = 256;
constinit std::atomic<Outlined*> task_bodies[most_task_bodies] = {};

[[gnu::noinline]] void run_task(void* data, size_t slot) {
    Outlined* body = task_bodies[slot].load(std::memory_order_relaxed);
    Location* location = nullptr;
    if (const Access access(Access::If::Owned, 0);
        access && access->seat.crew != nullptr && !access->path().is_full()) {
        location = access.get();
        begin_task(*location, 1, reinterpret_cast<uintptr_t>(body), caller().sp);
    }
    body(data);
    if (const Busy busy; location != nullptr && this_thread.location() == location) {
        end_task(*location);
    }
}

template <size_t... Slots>
constexpr std::array<Outlined*, sizeof...(Slots)> make_stand_ins(
    std::index_sequence<Slots...> /*slots*/) {
    return {[](void* data) { run_task(data, Slots); }...};
}

constexpr auto stand_ins = make_stand_ins(std::make_index_sequence<most_task_bodies>());

Word make_tasks(Invocation& call) {
    auto* const body = pointer_in<Outlined>(call.words[0]);
    for (size_t step = 0; step < most_task_bodies && this_process.is_recording(); ++step) {
        const size_t slot = (call.words[0] / 16 + step) % most_task_bodies;
        Outlined* found = task_bodies[slot].load(std::memory_order_relaxed);
        if ((found == nullptr && task_bodies[slot].compare_exchange_strong(found, body)) ||
            found == body) {
            call.words[0] = reinterpret_cast<Word>(stand_ins[slot]);
            return call();
        }
    }
    static constinit std::atomic<bool> is_reported = false;
    this_process.report_loss(
        is_reported, "it has more than 256 task constructs, and the later ones are not recorded");
    return call();
}

[[gnu::noinline]] Word dispatch(Word (*how)(Invocation&), Function function, const Registers& from,
                                const std::array<Word, 11>& words) {
    Invocation call{function, from, runtime_for(from.pc), words};
    if (call.runtime[function] == nullptr) {
        return 0;
    }
    return call.runtime.is_gnu ? how(call) : call();
}

}  // namespace

#define WAITSCOPE_GOMP_WRAPPER(name, how)                                       \
    WAITSCOPE_WRAPPER(name, 11) {                                               \
        return dispatch(how, Function::name, caller(), {WAITSCOPE_WORDS_11()}); \
    }
WAITSCOPE_GOMP_FUNCTIONS(WAITSCOPE_GOMP_WRAPPER)

}  // namespace waitscope::record::gomp
