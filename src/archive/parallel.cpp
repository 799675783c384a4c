#include "archive/parallel.h"

#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "base/file.h"

namespace waitscope::archive {
namespace {

uint64_t spare_descriptors() {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const uint64_t open = entries_of("/proc/self/fd").size();
    return limit.rlim_cur - std::min<uint64_t>(open, limit.rlim_cur);
}

// Keeps the exception of the lowest index that fails, which is the one that a serial loop throws.
// oneTBB by itself would pass on whichever came first in time.
class FirstFailure {
public:
    // Whether this index or a lower one has failed, so that its remaining steps are left out.
    bool stops(size_t index) const { return index >= index_; }

    void run(const IndexStep& step, size_t index) {
        if (stops(index)) {
            return;
        }
        try {
            step(index);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            if (index < index_) {
                index_ = index;
                exception_ = std::current_exception();
            }
        }
    }

    void rethrow_if_any() const {
        if (exception_) {
            std::rethrow_exception(exception_);
        }
    }

private:
    std::mutex mutex_;
    std::atomic<size_t> index_ = SIZE_MAX;
    std::exception_ptr exception_;
};

}  // namespace

void run_on_threads(uint32_t threads, const std::function<void()>& work) {
    // A thread needs three files at most, and one for each busy lane of the stream that it writes.
    constexpr uint64_t descriptors_per_thread = 16;
    const uint64_t wanted = threads > 0 ? threads : tbb::info::default_concurrency();
    const auto count = static_cast<int>(
        std::clamp<uint64_t>(spare_descriptors() / descriptors_per_thread, 1, wanted));
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
    tbb::task_arena(count).execute(work);
}

void for_each_index(size_t count, const IndexStep& step) {
    FirstFailure failure;
    tbb::parallel_for(size_t{0}, count, [&](size_t index) { failure.run(step, index); });
    failure.rethrow_if_any();
}

void run_pipeline(size_t count, const IndexStep& prepare, const IndexStep& merge,
                  const IndexStep& complete) {
    using Mode = tbb::filter_mode;
    FirstFailure failure;
    size_t next = 0;
    const auto count_up = [&](tbb::flow_control& control) {
        if (next == count || failure.stops(next)) {
            control.stop();
        }
        return next++;
    };
    const auto pass_through = [&failure](Mode mode, const IndexStep& step) {
        return tbb::make_filter<size_t, size_t>(mode, [&failure, &step](size_t index) {
            failure.run(step, index);
            return index;
        });
    };
    const auto last_step = [&](size_t index) { failure.run(complete, index); };
    const size_t most_under_way = size_t{2} * tbb::this_task_arena::max_concurrency();
    tbb::parallel_pipeline(most_under_way,
                           tbb::make_filter<void, size_t>(Mode::serial_in_order, count_up) &
                               pass_through(Mode::parallel, prepare) &
                               pass_through(Mode::serial_in_order, merge) &
                               tbb::make_filter<size_t, void>(Mode::parallel, last_step));
    failure.rethrow_if_any();
}

}  // namespace waitscope::archive
