#pragma once

#include "record/layout.h"
#include "trace/enums.h"

// Calls X(enumerator, name, role, paradigm) for the recorder's regions, but MPI's.
// clang-format off
#define WAITSCOPE_REGIONS(X) \
    X(OffCpu, trace::pseudo_frame::blocked, Artificial, Sampling) \
    X(Runnable, trace::pseudo_frame::runnable, Artificial, Sampling) \
    X(UnknownCallers, "(unknown callers)", Artificial, Sampling) \
    X(Thread, "thread", Artificial, User) \
    X(OmpParallel, "!$omp parallel", Parallel, OpenMp) \
    X(OmpLoop, "!$omp for", Loop, OpenMp) \
    X(OmpBarrier, "!$omp barrier", Barrier, OpenMp) \
    X(OmpImplicitBarrier, "!$omp implicit barrier", ImplicitBarrier, OpenMp) \
    X(OmpCritical, "!$omp critical", Critical, OpenMp) \
    X(OmpOrdered, "!$omp ordered", Ordered, OpenMp) \
    X(OmpDoacross, "!$omp ordered depend", Ordered, OpenMp) \
    X(OmpTask, "!$omp task", Task, OpenMp) \
    X(OmpTaskwait, "!$omp taskwait", TaskWait, OpenMp) \
    X(OmpTaskgroup, "!$omp taskgroup", TaskWait, OpenMp) \
    X(omp_set_lock, "omp_set_lock", Wrapper, OpenMp) \
    X(omp_test_lock, "omp_test_lock", Wrapper, OpenMp) \
    X(omp_set_nest_lock, "omp_set_nest_lock", Wrapper, OpenMp) \
    X(omp_test_nest_lock, "omp_test_nest_lock", Wrapper, OpenMp) \
    WAITSCOPE_CALL(X, pthread_create, ThreadCreate, Pthread) \
    WAITSCOPE_CALL(X, pthread_join, ThreadWait, Pthread) \
    WAITSCOPE_CALL(X, pthread_mutex_lock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_mutex_trylock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_mutex_timedlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_mutex_clocklock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_mutex_unlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_rdlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_wrlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_tryrdlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_trywrlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_timedrdlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_timedwrlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_rwlock_unlock, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_cond_wait, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_cond_timedwait, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_cond_clockwait, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_cond_signal, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_cond_broadcast, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, pthread_barrier_wait, Wrapper, Pthread) \
    WAITSCOPE_CALL(X, sleep, Wrapper, None) \
    WAITSCOPE_CALL(X, usleep, Wrapper, None) \
    WAITSCOPE_CALL(X, nanosleep, Wrapper, None) \
    WAITSCOPE_CALL(X, clock_nanosleep, Wrapper, None) \
    WAITSCOPE_CALL(X, pause, Wrapper, None) \
    WAITSCOPE_CALL(X, poll, Wrapper, None) \
    WAITSCOPE_CALL(X, select, Wrapper, None) \
    WAITSCOPE_CALL(X, epoll_wait, Wrapper, None) \
    WAITSCOPE_CALL(X, open, FileIoMetadata, None) \
    WAITSCOPE_CALL(X, fopen, FileIoMetadata, None) \
    WAITSCOPE_CALL(X, close, FileIoMetadata, None) \
    WAITSCOPE_CALL(X, fclose, FileIoMetadata, None) \
    WAITSCOPE_CALL(X, read, FileIo, None) \
    WAITSCOPE_CALL(X, write, FileIo, None) \
    WAITSCOPE_CALL(X, pread, FileIo, None) \
    WAITSCOPE_CALL(X, pwrite, FileIo, None) \
    WAITSCOPE_CALL(X, readv, FileIo, None) \
    WAITSCOPE_CALL(X, writev, FileIo, None) \
    WAITSCOPE_CALL(X, fread, FileIo, None) \
    WAITSCOPE_CALL(X, fwrite, FileIo, None) \
    WAITSCOPE_CALL(X, fsync, FileIo, None) \
    WAITSCOPE_CALL(X, fdatasync, FileIo, None) \
    X(SelectAsSleep, "select (as a sleep)", Wrapper, None) \
    WAITSCOPE_CALL(X, recv, Wrapper, None) \
    WAITSCOPE_CALL(X, send, Wrapper, None) \
    WAITSCOPE_CALL(X, sem_wait, Wrapper, None) \
    WAITSCOPE_CALL(X, sem_post, Wrapper, None) \
    WAITSCOPE_CALL(X, waitpid, Wrapper, None) \
    X(TakeGil, trace::region_name::take_gil, Wrapper, None) \
    X(GlooStart, trace::region_name::gloo_start, Wrapper, None) \
    X(GlooWait, trace::region_name::gloo_wait, Wrapper, None) \
    X(OptimizerStep, trace::region_name::optimizer_step, Code, User) \
    X(ProfilerStep, trace::region_name::profiler_step, Code, User)
#define WAITSCOPE_CALL(X, function, role, paradigm) X(function, #function, role, paradigm)
// clang-format on

namespace waitscope::record {

enum class Region : uint32_t {
    Unwound = layout::unwound_function,
    Instrumented = layout::instrumented_function,
    Named = layout::named_region,
#define WAITSCOPE_ENUMERATOR(enumerator, name, role, paradigm) enumerator,
    WAITSCOPE_REGIONS(WAITSCOPE_ENUMERATOR)
#undef WAITSCOPE_ENUMERATOR
        FirstOfMpi,
    FirstOfDevices = 1U << 12,
    Python = layout::python_function,
};

}  // namespace waitscope::record
