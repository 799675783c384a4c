// LLVM's libomp, and Intel's, call a tool back through OMPT.

#include <omp-tools.h>

#include "record/core/call.h"
#include "record/core/crew.h"
#include "record/system/next.h"
#include "record/threads/locks.h"

namespace waitscope::record::ompt {
namespace {

using If = Access::If;

void on_parallel_begin(ompt_data_t* /*task*/, const ompt_frame_t* /*frame*/, ompt_data_t* region,
                       unsigned requested, int flags, const void* code) {
    const Registers from = caller();
    region->ptr = nullptr;
    const bool is_users = (flags & ompt_parallel_league) == 0 && code != nullptr;
    if (const Access access(is_users ? If::Wanted : If::Recorded, from.sp); access && is_users) {
        region->ptr = Crew::fork(*access, from, reinterpret_cast<uintptr_t>(code) - 1, requested);
    }
}

// libomp tells a worker that its last barrier has ended either too early or at the next region, so
// the master ends the region for all.
void on_parallel_end(ompt_data_t* region, ompt_data_t* /*task*/, int /*flags*/,
                     const void* /*code*/) {
    if (auto* crew = static_cast<Crew*>(region->ptr)) {
        const Busy busy;
        crew->end_workers();
        crew->end(0);
        crew->join();
    }
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region, ompt_data_t* /*task*/,
                      unsigned size, unsigned index, int flags) {
    if (endpoint == ompt_scope_begin && (flags & ompt_task_initial) == 0 && region != nullptr &&
        region->ptr != nullptr) {
        const Busy busy;
        static_cast<Crew*>(region->ptr)->begin(index, size, caller().sp);
    }
}

Region region_of(ompt_sync_region_t kind) {
    constexpr int any_barrier = 1;  // Deprecated by name.
    if (kind == ompt_sync_region_barrier_explicit || static_cast<int>(kind) == any_barrier) {
        return Region::OmpBarrier;
    }
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup) {
        return kind == ompt_sync_region_taskwait ? Region::OmpTaskwait : Region::OmpTaskgroup;
    }
    return Region::OmpImplicitBarrier;
}

void leave_if_in(Region region) {
    if (const Access access(If::Owned, 0); access && access->path().entered().region == region) {
        access->leave(access->now());
    }
}

void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* region,
             ompt_data_t* /*task*/, const void* /*code*/) {
    const Registers from = caller();
    if (endpoint != ompt_scope_begin) {
        if (region != nullptr) {
            leave_if_in(region_of(kind));
        }
    } else if (const Access access(If::Recorded, from.sp); access) {
        const uint64_t time = access->now();
        access->arrive(time, from);
        access->enter(time, region_of(kind), 0, Frame::InRuntime);
    }
}

void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t* /*region*/,
             ompt_data_t* /*task*/, uint64_t /*count*/, const void* /*code*/) {
    constexpr int first_loop_by_schedule = 10;  // Since OpenMP 5.2.
    if (kind != ompt_work_loop && static_cast<int>(kind) < first_loop_by_schedule) {
        return;
    }
    const Registers from = caller();
    if (endpoint != ompt_scope_begin) {
        leave_if_in(Region::OmpLoop);
    } else if (const Access access(If::Recorded, from.sp); access) {
        enter_loop(*access, from);
    }
}

void on_task_create(ompt_data_t* /*parent*/, const ompt_frame_t* /*frame*/, ompt_data_t* task,
                    int /*flags*/, int /*has_dependences*/, const void* code) {
    task->value = code == nullptr ? 1 : reinterpret_cast<uintptr_t>(code) - 1;
}

// Tasks nest on a thread. An untied one that gives way comes back as another.
void on_task_schedule(ompt_data_t* prior, ompt_task_status_t status, ompt_data_t* next) {
    const Access access(If::Owned, 0);
    if (!access || access->seat.crew == nullptr || next == nullptr) {
        return;
    }
    const auto key_of = [](ompt_data_t* task) {
        return task->value == 0 ? 0 : reinterpret_cast<uintptr_t>(task);
    };
    const auto [running, interrupted] = running_tasks(*access);
    const bool is_switch = status == ompt_task_switch || status == ompt_task_yield;
    if (running != 0 && running == key_of(prior) && (!is_switch || interrupted == key_of(next))) {
        end_task(*access);
    } else if (is_switch && key_of(next) != 0 && key_of(next) != running &&
               !access->path().is_full()) {
        begin_task(*access, key_of(next), next->value, caller().sp);
    }
}

// A failed test of a lock reports its start but no end, so the call is written once it has
// succeeded.
void on_mutex_acquire(ompt_mutex_t /*kind*/, unsigned /*hint*/, unsigned /*implementation*/,
                      ompt_wait_id_t /*id*/, const void* /*code*/) {
    this_thread.locking_since = this_process.clock().now();
}

std::optional<Region> region_of(ompt_mutex_t kind) {
    switch (kind) {
    case ompt_mutex_lock:
    case ompt_mutex_test_lock:
        return Region::omp_set_lock;
    case ompt_mutex_nest_lock:
    case ompt_mutex_test_nest_lock:
        return Region::omp_set_nest_lock;
    case ompt_mutex_critical:
        return Region::OmpCritical;
    case ompt_mutex_ordered:
        return Region::OmpOrdered;
    default:
        return std::nullopt;
    }
}

Lock lock_of(ompt_wait_id_t id) {
    return {trace::Paradigm::OpenMp,
            reinterpret_cast<const void*>(id)};  // NOLINT(performance-no-int-to-ptr)
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void* /*code*/) {
    const Registers from = caller();
    if (const Access access(If::Recorded, from.sp); access && region_of(kind)) {
        const uint64_t time = access->now();
        const RuntimeCall call(*access, *region_of(kind), from,
                               std::min(this_thread.locking_since, time), time);
        if (kind != ompt_mutex_ordered) {
            lock_of(id).acquired(*access, time);
        }
    }
    this_thread.locking_since = 0;
}

void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t id, const void* /*code*/) {
    if (const Access access(If::Recorded, caller().sp);
        access && region_of(kind) && kind != ompt_mutex_ordered) {
        lock_of(id).released(*access, access->now());
    }
}

int initialize(ompt_function_lookup_t lookup, int /*device*/, ompt_data_t* /*data*/) {
    const auto set_callback = reinterpret_cast<ompt_set_callback_t>(lookup("ompt_set_callback"));
    const auto set = [&](ompt_callbacks_t event, auto* callback) {
        set_callback(event, reinterpret_cast<ompt_callback_t>(callback));
    };
    set(ompt_callback_parallel_begin, ompt_callback_parallel_begin_t{on_parallel_begin});
    set(ompt_callback_parallel_end, ompt_callback_parallel_end_t{on_parallel_end});
    set(ompt_callback_implicit_task, ompt_callback_implicit_task_t{on_implicit_task});
    set(ompt_callback_sync_region_wait, ompt_callback_sync_region_t{on_wait});
    set(ompt_callback_work, ompt_callback_work_t{on_work});
    set(ompt_callback_task_create, ompt_callback_task_create_t{on_task_create});
    set(ompt_callback_task_schedule, ompt_callback_task_schedule_t{on_task_schedule});
    set(ompt_callback_mutex_acquire, ompt_callback_mutex_acquire_t{on_mutex_acquire});
    set(ompt_callback_mutex_acquired, ompt_callback_mutex_t{on_mutex_acquired});
    set(ompt_callback_mutex_released, ompt_callback_mutex_t{on_mutex_released});
    return 1;
}

}  // namespace

WAITSCOPE_EXPORTED ompt_start_tool_result_t* ompt_start_tool(unsigned /*version*/,
                                                             const char* /*runtime*/) {
    static constinit ompt_start_tool_result_t tool{initialize, [](ompt_data_t* /*data*/) {}, {}};
    this_process.prepare();
    return this_process.is_wanted() ? &tool : nullptr;
}

}  // namespace waitscope::record::ompt
