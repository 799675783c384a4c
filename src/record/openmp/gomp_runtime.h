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
    X(GOMP_loop_end, end_with_barrier) X(GOMP_loop_end_cancel, end_with_barrier) \
    X(GOMP_loop_end_nowait, end_loop) \
    X(GOMP_sections_end, timed<Region::OmpImplicitBarrier>) \
    X(GOMP_sections_end_cancel, timed<Region::OmpImplicitBarrier>) \
    X(GOMP_barrier, timed<Region::OmpBarrier>) X(GOMP_barrier_cancel, timed<Region::OmpBarrier>) \
    X(GOMP_ordered_start, timed<Region::OmpOrdered>) \
    X(GOMP_task, make_tasks) X(GOMP_taskloop, make_tasks) X(GOMP_taskloop_ull, make_tasks) \
    X(GOMP_taskwait, timed<Region::OmpTaskwait>) X(GOMP_taskwait_depend, timed<Region::OmpTaskwait>) \
    X(GOMP_taskgroup_end, timed<Region::OmpTaskgroup>) \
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
// clang-format on

namespace waitscope::record::gomp {

enum class Function : uint32_t {
#define WAITSCOPE_ENUMERATOR(name, how) name,
    WAITSCOPE_GOMP_FUNCTIONS(WAITSCOPE_ENUMERATOR)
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

// The one that code at `address` would have called.
const Runtime& runtime_for(uintptr_t address);
// For the calls that return into the recorder, having been tail calls.
void set_threads_runtime(const Runtime& runtime);

}  // namespace waitscope::record::gomp
