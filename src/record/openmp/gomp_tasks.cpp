// libgomp's tasks.
//
// A task that waits runs others on its stack, and recording each takes some of that stack too. So
// beyond a certain depth the wrappers only make tail calls, which take none.

#include <utility>

#include "record/core/team.h"
#include "record/openmp/invocation.h"

namespace waitscope::record::gomp {
namespace {

// Our frames take under a kilobyte for each task, and get a thirty-second of the stack.
bool are_tasks_too_deep() {
    constexpr size_t stack_for_each_task = size_t{32} * 1024;
    constexpr size_t most_tasks = 1024;
    constexpr size_t least_tasks = 8;
    const Location* location = this_thread.location();
    if (!is_still_ours(location) ||
        location->openmp.nested_tasks <
            std::clamp(this_thread.unwinder().stack_size() / stack_for_each_task, least_tasks,
                       most_tasks)) {
        return false;
    }
    static constinit std::atomic<bool> is_reported = false;
    this_process.report_loss(is_reported,
                             "deeply nested tasks count as part of those that they interrupt, "
                             "since recording them could overflow the stack");
    return true;
}

// A task's data has a layout that libgomp relies on, so the function to run cannot travel in it.
// Each such function gets a stand-in of its own instead.
constexpr size_t most_task_bodies = 256;
constinit std::atomic<Outlined*> task_bodies[most_task_bodies] = {};

[[gnu::noinline]] void run_recorded(void* data, Outlined* body) {
    Location* location = nullptr;
    if (const Access access(Access::If::Owned, 0);
        access && access->team() != nullptr && !access->path().is_full()) {
        location = access.get();
        begin_task(*location, 1, reinterpret_cast<uintptr_t>(body), caller().sp);
    }
    body(data);
    if (const Busy busy; is_still_ours(location)) {
        end_task(*location);
    }
}

[[gnu::noinline]] void run_task(void* data, size_t slot) {
    Outlined* body = task_bodies[slot].load(std::memory_order_relaxed);
    return are_tasks_too_deep() ? body(data) : run_recorded(data, body);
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

template <Handler* How, Function F, class... Words>
[[gnu::noinline]] Word record_call(Words... words) {
    return dispatch(How, Runtimes::Gnu, F, caller(), {words...});
}

// The runtime's own function if the call is not to be recorded, or else null.
[[gnu::noinline]] void* bypass_for(Function function, uintptr_t caller) {
    const Runtime& runtime = runtime_for(caller);
    const Location* location = this_thread.location();
    const bool is_recorded = runtime.is_gnu && is_still_ours(location) &&
                             location->team() != nullptr && !are_tasks_too_deep();
    return is_recorded ? nullptr : reinterpret_cast<void*>(runtime[function]);
}

template <Handler* How, Function F, class... Words>
[[gnu::always_inline]] inline Word forward(Words... words) {
    void* bypass = bypass_for(F, reinterpret_cast<uintptr_t>(__builtin_return_address(0)) - 1);
    auto* target = bypass != nullptr ? reinterpret_cast<Word (*)(Words...)>(bypass)
                                     : record_call<How, F, Words...>;
    return target(words...);
}

}  // namespace

#define WAITSCOPE_TASK_WRAPPER(name, how, arity)                        \
    WAITSCOPE_WRAPPER(name, arity) {                                    \
        return forward<how, Function::name>(WAITSCOPE_WORDS_##arity()); \
    }
WAITSCOPE_GOMP_TASK_FUNCTIONS(WAITSCOPE_TASK_WRAPPER)

}  // namespace waitscope::record::gomp
