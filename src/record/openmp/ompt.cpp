// LLVM's libomp, and Intel's, call a tool back through OMPT.

#include <omp-tools.h>

#include <utility>

#include "record/core/call.h"
#include "record/core/team.h"
#include "record/openmp/invocation.h"
#include "record/system/next.h"
#include "record/threads/locks.h"

namespace waitscope::record::ompt {
namespace {

using If = Access::If;

// The team of the region that this thread has forked last, or null if that one is not recorded.
// libomp does not tell the master of a league with one team which region it begins.
constinit thread_local Team* forked_last = nullptr;

// The runtime forks regions of its own: one for each team of a league, which has no code, and one
// for its hidden helper threads, on a thread that the program has not started.
bool is_programs_region(uintptr_t code) {
    const Busy busy;
    return code != 0 && !is_in_python_package(code) &&
           (this_thread.location() != nullptr || is_users_code(code));
}

// Code from GCC reaches this runtime through the recorder's wrappers.
uintptr_t code_in_program(uintptr_t return_address) {
    const uintptr_t wrapped = std::exchange(gomp::return_address_in_program, 0);
    if (wrapped == 0) {
        return return_address;
    }
    const Busy busy;
    const std::optional<Module> module = module_at(return_address);
    return module && module->kind() == ModuleKind::Recorder ? wrapped : return_address;
}

void leave_if_in(Region region) {
    if (const Access access(If::Owned, 0); access && access->path().entered().region == region) {
        access->leave(access->now());
    }
}

// A league of teams is recorded as a region whose members are the teams' masters.
void on_parallel_begin(ompt_data_t* /*task*/, const ompt_frame_t* /*frame*/, ompt_data_t* region,
                       unsigned requested, int /*flags*/, const void* return_address) {
    const Registers from = caller();
    const uintptr_t code = code_in_program(reinterpret_cast<uintptr_t>(return_address));
    forked_last = nullptr;
    if (is_programs_region(code)) {
        if (const Access access(If::Wanted, from.sp); access) {
            forked_last = Team::fork(*access, from, code - 1, requested);
        }
    }
    region->ptr = forked_last;
}

// libomp tells a worker that its last barrier has ended either too early or at the next region, so
// the master ends the region for all.
void on_parallel_end(ompt_data_t* region, ompt_data_t* /*task*/, int /*flags*/,
                     const void* /*code*/) {
    if (auto* team = static_cast<Team*>(region->ptr)) {
        const Busy busy;
        team->end_workers();
        team->end(0);
        team->join();
    } else {
        leave_if_in(Region::OmpImplicitBarrier);
    }
}

void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t* region, ompt_data_t* /*task*/,
                      unsigned size, unsigned thread_number, int /*flags*/) {
    if (endpoint != ompt_scope_begin || region == nullptr) {
        return;
    }
    Team* team =
        thread_number == 0 ? std::exchange(forked_last, nullptr) : static_cast<Team*>(region->ptr);
    if (team != nullptr) {
        const Busy busy;
        team->begin(thread_number, size, caller().sp);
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
    // In `distribute parallel for`, libomp reports the loop's end as that of the distribution.
    const bool ends_distribution = kind == ompt_work_distribute && endpoint == ompt_scope_end;
    if (kind != ompt_work_loop && static_cast<int>(kind) < first_loop_by_schedule &&
        !ends_distribution) {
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
    if (!access || access->team() == nullptr || next == nullptr) {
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

// A failed test of a lock reports its start but no end, so the call is written once it has
// succeeded.
void on_mutex_acquire(ompt_mutex_t kind, unsigned /*hint*/, unsigned /*implementation*/,
                      ompt_wait_id_t id, const void* /*code*/) {
    this_thread.locking_since = this_process.clock().now();
    const bool is_test = kind == ompt_mutex_test_lock || kind == ompt_mutex_test_nest_lock;
    if (const Access access(If::Recorded, caller().sp); access && region_of(kind) && !is_test) {
        lock_of(id).note_wait(*access);
    }
}

void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void* /*code*/) {
    const Registers from = caller();
    if (const Access access(If::Recorded, from.sp); access && region_of(kind)) {
        const uint64_t time = access->now();
        const RuntimeCall call(*access, *region_of(kind), from,
                               std::min(this_thread.locking_since, time), time);
        lock_of(id).acquired(*access, time);
    }
    this_thread.locking_since = 0;
}

void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t id, const void* /*code*/) {
    if (const Access access(If::Recorded, caller().sp); access && region_of(kind)) {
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
