#include "formats/import/unexplained_waits.h"

#include "base/text.h"

namespace waitscope::formats {

bool waits_for_another_thread(std::string_view function) {
    return starts_with_any(function, {"pthread_mutex_lock",
                                      "pthread_mutex_timedlock",
                                      "pthread_mutex_clocklock",
                                      "pthread_spin_lock",
                                      "pthread_rwlock_",
                                      "pthread_cond_wait",
                                      "pthread_cond_timedwait",
                                      "pthread_cond_clockwait",
                                      "pthread_barrier_wait",
                                      "pthread_join",
                                      "pthread_timedjoin",
                                      "pthread_clockjoin",
                                      "sem_wait",
                                      "sem_timedwait",
                                      "sem_clockwait",
                                      "futex",
                                      "omp_set_lock",
                                      "omp_set_nest_lock",
                                      "!$omp critical @",
                                      "!$omp ordered @"});
}

void UnexplainedWaits::add(std::string_view function, int64_t duration) {
    ++calls_;
    total_ += duration;
    if (duration > longest_) {
        longest_ = duration;
        longest_function_ = function;
    }
}

void UnexplainedWaits::note(trace::Problems& problems, int64_t time_of_thread) const {
    if (total_ > time_of_thread / 100) {
        problems.add(trace::ProblemKind::MissingRecords,
                     longest_function_ + ", where the trace does not tell for which thread",
                     calls_);
    }
}

}  // namespace waitscope::formats
