#include "record/opencl/queues.h"

#include <cstdlib>
#include <mutex>

#include "record/core/thread.h"
#include "record/devices/device_log.h"
#include "record/opencl/device_names.h"
#include "record/system/handle_table.h"

namespace waitscope::record::opencl {

struct Queue::Command {
    cl_event event;
    layout::WorkRecord work;
    Command* next;
};

namespace {

constexpr uint64_t of_opencl = uint64_t{1} << 63;  // Keeps its streams apart from CUDA's.

constinit HandleTable<cl_command_queue, Queue*> queues{true};
constinit HandleTable<cl_event, uint64_t> launches{true};
constinit std::atomic<Queue*> newest_queue = nullptr;

uint64_t time_of(cl_event event, cl_profiling_info what) {
    cl_ulong time = 0;
    const cl_int status =
        WAITSCOPE_CL(clGetEventProfilingInfo)(event, what, sizeof(time), &time, nullptr);
    return status == CL_SUCCESS ? time : 0;
}

// Negative if the command failed.
cl_int status_of(cl_event event) {
    cl_int status = CL_INVALID_EVENT;
    WAITSCOPE_CL(clGetEventInfo)
    (event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
    return status;
}

void log_work(cl_event event, layout::WorkRecord& work) {
    work.seen_done_at = this_process.clock().now();
    work.queued = time_of(event, CL_PROFILING_COMMAND_QUEUED);
    work.start = time_of(event, CL_PROFILING_COMMAND_START);
    work.end = time_of(event, CL_PROFILING_COMMAND_END);
    if (work.start != 0 && work.end >= work.start) {
        devices::log(work);
    } else if (work.what == layout::WorkKind::Kernel) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported, "OpenCL gave no times for some kernels");
    }
}

uint64_t number_of(cl_context context) {
    static constinit HandleTable<cl_context, uint64_t> numbers{true};
    static constinit uint64_t next = 0;
    return numbers.find_or_put(context, [] { return next++; });
}

}  // namespace

// A program that makes a queue for each step should not get a stream for each.
Queue* Queue::reuse(cl_context context, cl_device_id device, bool is_in_order) {
    for (Queue* queue = newest_queue; queue != nullptr; queue = queue->next_) {
        int unused = 0;
        if (queue->context_ == context && queue->device_ == device &&
            queue->is_in_order_ == is_in_order && queue->uncollected_ == 0 &&
            queue->references_.compare_exchange_strong(unused, 1)) {
            return queue;
        }
    }
    return nullptr;
}

void Queue::add(cl_command_queue handle, cl_context context, cl_device_id device,
                cl_command_queue_properties properties, const Asked& asked) {
    static constinit std::atomic<uint64_t> count = 0;
    const Busy busy;
    const Unnoticed unnoticed;
    const bool is_in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    Queue* queue = reuse(context, device, is_in_order);
    if (queue == nullptr && (queue = PageMemory::make<Queue>()) != nullptr) {
        const uint64_t number = count++;
        queue->context_ = context;
        queue->device_ = device;
        queue->is_in_order_ = is_in_order;
        queue->stream_ = of_opencl | number;
        queue->references_ = 1;
        Text context_name;
        context_name << "OpenCL context " << number_of(context);
        Text name;
        name << "queue " << number;
        devices::define_stream(queue->stream_, define_device(device), of_opencl,
                               context_name.view(), name.view());
        queue->next_ = newest_queue;
        while (!newest_queue.compare_exchange_weak(queue->next_, queue)) {
        }
        // Registered this late, it runs before the driver's own handlers.
        if (number == 0) {
            std::atexit(at_exit);
        }
    }
    if (queue != nullptr) {
        queue->asked_ = asked;
        queue->handle_ = handle;
    }
    queues.put(handle, queue);
}

Queue* Queue::find(cl_command_queue handle) {
    const Busy busy;
    Queue* queue = queues.find(handle).value_or(nullptr);
    return queue != nullptr && queue->handle_ == handle ? queue : nullptr;
}

uint64_t Queue::launch_of(cl_event event) {
    const Busy busy;
    return launches.find(event).value_or(0);
}

void Queue::track(cl_event event, const layout::WorkRecord& work) {
    const Busy busy;
    auto* command = static_cast<Command*>(std::malloc(sizeof(Command)));
    if (command == nullptr) {
        WAITSCOPE_CL(clReleaseEvent)(event);
        devices::log(layout::LossRecord{1, 0});
        return;
    }
    *command = {event, work, nullptr};
    launches.put(event, work.launch);
    ++uncollected_;
    const std::lock_guard guard(lock_);
    (first_ == nullptr ? first_ : last_->next) = command;
    last_ = command;
}

// The list is taken away meanwhile, since no lock may be held while the runtime is called.
uint64_t Queue::collect(Depth depth) {
    const Busy busy;
    const Unnoticed unnoticed;
    lock_.lock();
    Command* left = std::exchange(first_, nullptr);
    Command* const old_last = last_;
    lock_.unlock();
    const size_t most_passed = is_in_order_ || depth == Depth::Front ? 0
                               : depth == Depth::Some                ? 64
                                                                     : SIZE_MAX;
    layout::WorkRecord latest{};
    Command* kept = nullptr;
    Command** link = &left;
    for (size_t passed = 0; *link != nullptr && passed <= most_passed;) {
        Command* command = *link;
        const cl_int status = status_of(command->event);
        if (status > CL_COMPLETE) {
            link = &(kept = command)->next;
            ++passed;
            continue;
        }
        if (status == CL_COMPLETE) {
            log_work(command->event, command->work);
            latest = command->work.end >= latest.end ? command->work : latest;
        }
        launches.take(command->event);
        WAITSCOPE_CL(clReleaseEvent)(command->event);
        *link = command->next;
        std::free(command);
        --uncollected_;
    }
    if (left != nullptr) {
        Command* const tail = *link == nullptr ? kept : old_last;
        const std::lock_guard guard(lock_);
        last_ = first_ == nullptr ? tail : last_;
        tail->next = std::exchange(first_, left);
    }
    return latest.launch;
}

void Queue::collect_all(Depth depth) {
    for (Queue* queue = newest_queue; queue != nullptr; queue = queue->next_) {
        if (queue->uncollected_ > 0) {
            queue->collect(depth);
        }
    }
}

void Queue::at_exit() {
    if (!devices::are_wanted()) {
        return;
    }
    collect_all(Depth::All);
    for (const Queue* queue = newest_queue; queue != nullptr; queue = queue->next_) {
        if (queue->uncollected_ > 0) {
            devices::log(layout::LossRecord{0, queue->uncollected_});
        }
    }
}

}  // namespace waitscope::record::opencl
