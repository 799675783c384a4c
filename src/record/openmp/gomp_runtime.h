#pragma once

#include <array>
#include <cstddef>

#include "record/system/words.h"

// Calls X(name, how) for the functions of libgomp that are wrapped.
// clang-format off
#define WAITSCOPE_GOMP_SCHEDULES(X, prefix, suffix, how) \
    X(prefix##static##suffix, how) X(prefix##dynamic##suffix, how) X(prefix##guided##suffix, how) \
    X(prefix##runtime##suffix, how)
#define WAITSCOPE_GOMP_ALL_SCHEDULES(X, prefix, suffix, how) \
    WAITSCOPE_GOMP_SCHEDULES(X, prefix, suffix, how) \
    X(prefix##nonmonotonic_dynamic##suffix, how) X(prefix##nonmonotonic_guided##suffix, how) \
    X(prefix##nonmonotonic_runtime##suffix, how) X(prefix##maybe_nonmonotonic_runtime##suffix, how)
#define WAITSCOPE_GOMP_FUNCTIONS(X) \
    X(GOMP_parallel, parallel) X(GOMP_parallel_sections, parallel) \
    X(GOMP_parallel_reductions, parallel) \
    WAITSCOPE_GOMP_ALL_SCHEDULES(X, GOMP_parallel_loop_, , parallel) \
    WAITSCOPE_GOMP_ALL_SCHEDULES(X, GOMP_loop_, _start, begin_loop) \
    WAITSCOPE_GOMP_ALL_SCHEDULES(X, GOMP_loop_ull_, _start, begin_loop) \
    WAITSCOPE_GOMP_SCHEDULES(X, GOMP_loop_ordered_, _start, begin_loop) \
    WAITSCOPE_GOMP_SCHEDULES(X, GOMP_loop_ull_ordered_, _start, begin_loop) \
    X(GOMP_loop_start, begin_loop) X(GOMP_loop_ull_start, begin_loop) \
    X(GOMP_loop_ordered_start, begin_loop) X(GOMP_loop_ull_ordered_start, begin_loop) \
    X(GOMP_workshare_task_reduction_unregister, end_task_reduction) \
    X(GOMP_single_copy_start, await_single) X(GOMP_single_copy_end, timed<Region::OmpImplicitBarrier>) \
    X(GOMP_parallel_end, end_old_parallel) \
    X(GOMP_loop_end, end_with_barrier) X(GOMP_loop_end_cancel, cancellable<end_with_barrier>) \
    X(GOMP_loop_end_nowait, end_loop) \
    X(GOMP_sections_end, timed<Region::OmpImplicitBarrier>) \
    X(GOMP_sections_end_cancel, cancellable<timed<Region::OmpImplicitBarrier>>) \
    X(GOMP_barrier, timed<Region::OmpBarrier>) \
    X(GOMP_barrier_cancel, cancellable<timed<Region::OmpBarrier>>) \
    X(GOMP_ordered_start, acquire<Region::OmpOrdered>) X(GOMP_ordered_end, release) \
    X(GOMP_critical_start, acquire<Region::OmpCritical>) X(GOMP_critical_end, release) \
    X(GOMP_critical_name_start, acquire<Region::OmpCritical>) X(GOMP_critical_name_end, release) \
    X(omp_set_lock, acquire<Region::omp_set_lock>) X(omp_set_lock_, acquire<Region::omp_set_lock>) \
    X(omp_test_lock, acquire<Region::omp_test_lock>) X(omp_test_lock_, acquire<Region::omp_test_lock>) \
    X(omp_set_nest_lock, acquire<Region::omp_set_nest_lock>) \
    X(omp_set_nest_lock_, acquire<Region::omp_set_nest_lock>) \
    X(omp_test_nest_lock, acquire<Region::omp_test_nest_lock>) \
    X(omp_test_nest_lock_, acquire<Region::omp_test_nest_lock>) \
    X(omp_unset_lock, release) X(omp_unset_lock_, release) \
    X(omp_unset_nest_lock, release) X(omp_unset_nest_lock_, release)

// Calls X(name, how, number of arguments) for those through which tasks may nest without limit.
#define WAITSCOPE_GOMP_TASK_FUNCTIONS(X) \
    X(GOMP_task, make_tasks, 10) X(GOMP_taskloop, make_tasks, 11) X(GOMP_taskloop_ull, make_tasks, 11) \
    X(GOMP_taskwait, timed<Region::OmpTaskwait>, 1) X(GOMP_taskwait_depend, timed<Region::OmpTaskwait>, 1) \
    X(GOMP_taskgroup_end, timed<Region::OmpTaskgroup>, 1)

// Calls X(name, how) for those of doacross loops. OMPT does not tell when such a wait begins, so
// these are wrapped in LLVM's runtime too.
#define WAITSCOPE_DOACROSS_FUNCTIONS(X) \
    WAITSCOPE_GOMP_SCHEDULES(X, GOMP_loop_doacross_, _start, begin_gnu_doacross) \
    WAITSCOPE_GOMP_SCHEDULES(X, GOMP_loop_ull_doacross_, _start, begin_gnu_doacross) \
    X(GOMP_loop_doacross_start, begin_gnu_doacross) X(GOMP_loop_ull_doacross_start, begin_gnu_doacross) \
    X(GOMP_doacross_post, post_iteration<0>) X(GOMP_doacross_ull_post, post_iteration<0>) \
    X(__kmpc_doacross_init, begin_llvm_doacross) X(__kmpc_doacross_wait, await_llvm_iteration) \
    X(__kmpc_doacross_post, post_iteration<2>)

// Calls X(name) for those that take an argument for each of the nested loops, however many.
#define WAITSCOPE_VARIADIC_GOMP_FUNCTIONS(X) X(GOMP_doacross_wait) X(GOMP_doacross_ull_wait)

#define WAITSCOPE_ALL_GOMP_FUNCTIONS(X) \
    WAITSCOPE_GOMP_FUNCTIONS(X) WAITSCOPE_GOMP_TASK_FUNCTIONS(X) WAITSCOPE_DOACROSS_FUNCTIONS(X) \
    WAITSCOPE_VARIADIC_GOMP_FUNCTIONS(X)
// clang-format on

namespace waitscope::record::gomp {

enum class Function : uint32_t {
#define WAITSCOPE_ENUMERATOR(name, ...) name,
    WAITSCOPE_ALL_GOMP_FUNCTIONS(WAITSCOPE_ENUMERATOR)
#undef WAITSCOPE_ENUMERATOR
        Count
};

// One copy of an OpenMP runtime. Python packages bring one each.
struct Runtime {
    using Entry = Word(WAITSCOPE_WORDS_11(Word));

    Entry* operator[](Function function) const { return entries[static_cast<size_t>(function)]; }

    std::array<Entry*, static_cast<size_t>(Function::Count)> entries{};
    int (*thread_number)() = nullptr;
    int (*team_size)() = nullptr;
    bool (*is_cancelled)(int construct) = nullptr;  // Only if cancellation is switched on.
    bool is_gnu = false;  // LLVM's has the same functions, and is recorded through OMPT.
};

const char* name_of(Function function);

// The one that code at `address` would have called.
const Runtime& runtime_for(uintptr_t address);
// For the calls that return into the recorder, having been tail calls.
void set_threads_runtime(const Runtime& runtime);

}  // namespace waitscope::record::gomp
