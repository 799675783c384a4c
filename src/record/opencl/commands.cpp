// The calls that enqueue work. Each gets an event, whether the program wants one or not.

#include "record/core/filter.h"
#include "record/opencl/queues.h"
#include "record/opencl/wrapper.h"
#include "record/system/scratch.h"

namespace waitscope::record::opencl {
namespace {

using layout::WorkKind;

// Where a function has which argument. The queue is the first, so 0 stands for none.
struct Signature {
    WorkKind what;
    uint8_t wait_count;  // The list and the event follow it.
    uint8_t blocking = 0;
    uint8_t bytes = 0;
    uint8_t box = 0;  // Width, height and depth: in bytes, or in the pixels of `image`.
    uint8_t image = 0;
    uint8_t kernel = 0;
};

uint64_t bytes_of(const Signature& signature, const Words& words) {
    if (signature.box == 0) {
        return signature.bytes == 0 ? 0 : words[signature.bytes];
    }
    size_t pixel = 1;
    if (signature.image != 0) {
        WAITSCOPE_CL(clGetImageInfo)
        (pointer_in<_cl_mem>(words[signature.image]), CL_IMAGE_ELEMENT_SIZE, sizeof(pixel), &pixel,
         nullptr);
    }
    const auto* box = pointer_in<const size_t>(words[signature.box]);
    return pixel * box[0] * box[1] * box[2];
}

uint64_t name_of(const Signature& signature, const Words& words) {
    if (signature.kernel == 0) {
        return signature.what == WorkKind::Kernel ? define_name("(native kernel)") : 0;
    }
    auto* kernel = pointer_in<_cl_kernel>(words[signature.kernel]);
    auto* get_info = WAITSCOPE_CL(clGetKernelInfo);
    size_t size = 0;
    get_info(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
    const Scratch<char> name(static_cast<int>(size));
    const bool is_known = name.size() > 0 && get_info(kernel, CL_KERNEL_FUNCTION_NAME, name.size(),
                                                      name.data(), nullptr) == CL_SUCCESS;
    return define_name(is_known ? before({name.data(), size}, '\0') : "(unknown kernel)");
}

// Before the call, since a blocking one outlasts the events.
void log_wait_list(const Queue& queue, uint64_t id, const Word* arguments) {
    const auto* events = pointer_in<const cl_event>(arguments[1]);
    for (cl_event event :
         std::span(events, events == nullptr ? 0 : static_cast<cl_uint>(arguments[0]))) {
        if (const uint64_t launch = Queue::launch_of(event)) {
            devices::log(layout::AwaitRecord{id, queue.stream(), layout::no_stream, launch});
        }
    }
}

Word enqueue_tracked(Real& real, Words words, const Signature& signature, Queue& queue,
                     layout::WorkRecord work) {
    cl_event event = nullptr;
    auto* wanted = pointer_in<cl_event>(
        std::exchange(words[signature.wait_count + 2], reinterpret_cast<Word>(&event)));
    log_wait_list(queue, work.launch, &words[signature.wait_count]);
    const Word result = call_real(real, words);
    if (event == nullptr) {
        return result;
    }
    const Busy busy;
    if (wanted != nullptr) {
        WAITSCOPE_CL(clRetainEvent)(*wanted = event);
    }
    work.name = name_of(signature, words);
    work.bytes = bytes_of(signature, words);
    queue.track(event, work);
    return result;
}

Queue* queue_to_log(const Location& location, const Words& words) {
    return location.is_paused() || !devices::is_logging()
               ? nullptr
               : Queue::find(pointer_in<_cl_command_queue>(words[0]));
}

Word enqueue(const Registers& from, Real& real, const Words& words, const Signature& signature) {
    Location* location = location_for_call(from);
    if (location == nullptr) {
        return call_real(real, words);
    }
    const uint64_t id = new_stack_id();
    const trace::Attribute tag = devices::stack_id(id);
    RuntimeCall call(*location, region_of(real), from, {&tag, 1});
    Queue* queue = queue_to_log(*location, words);
    if (queue == nullptr) {
        return call.run([&] { return call_real(real, words); });
    }
    const bool blocks =
        signature.blocking != 0 && static_cast<cl_bool>(words[signature.blocking]) != CL_FALSE;
    const Word result = call.run([&] {
        const layout::WorkRecord work{queue->stream(),           signature.what, 0, id, 0, 0, 0, 0,
                                      this_process.clock().now()};
        const Word status = enqueue_tracked(real, words, signature, *queue, work);
        if (blocks) {
            Queue::collect_all(Queue::Depth::Some);
        } else {
            queue->collect(Queue::Depth::Front);
        }
        return status;
    });
    write_awaited(call, blocks ? id : 0);
    return result;
}

// It is no work, but holds up the queue's next.
Word enqueue_barrier(const Registers& from, Real& real, const Words& words) {
    Location* location = location_for_call(from);
    if (location == nullptr) {
        return call_real(real, words);
    }
    RuntimeCall call(*location, region_of(real), from);
    if (const Queue* queue = queue_to_log(*location, words)) {
        log_wait_list(*queue, new_stack_id(), &words[1]);
    }
    return call.run([&] { return call_real(real, words); });
}

}  // namespace

#define WAITSCOPE_COMMAND(name, arity, kind, list, ...) \
    WAITSCOPE_CL_WRAPPER(                               \
        name, arity, enqueue,                           \
        Signature{.what = WorkKind::kind, .wait_count = list __VA_OPT__(, ) __VA_ARGS__})

// clang-format off
WAITSCOPE_COMMAND(clEnqueueNDRangeKernel, 9, Kernel, 6, .kernel = 1)
WAITSCOPE_COMMAND(clEnqueueTask, 5, Kernel, 2, .kernel = 1)
WAITSCOPE_COMMAND(clEnqueueNativeKernel, 10, Kernel, 7)
WAITSCOPE_COMMAND(clEnqueueReadBuffer, 9, FromDevice, 6, .blocking = 2, .bytes = 4)
WAITSCOPE_COMMAND(clEnqueueWriteBuffer, 9, ToDevice, 6, .blocking = 2, .bytes = 4)
WAITSCOPE_COMMAND(clEnqueueReadBufferRect, 14, FromDevice, 11, .blocking = 2, .box = 5)
WAITSCOPE_COMMAND(clEnqueueWriteBufferRect, 14, ToDevice, 11, .blocking = 2, .box = 5)
WAITSCOPE_COMMAND(clEnqueueCopyBuffer, 9, OnDevice, 6, .bytes = 5)
WAITSCOPE_COMMAND(clEnqueueCopyBufferRect, 13, OnDevice, 10, .box = 5)
WAITSCOPE_COMMAND(clEnqueueFillBuffer, 9, Fill, 6, .bytes = 5)
WAITSCOPE_COMMAND(clEnqueueReadImage, 11, FromDevice, 8, .blocking = 2, .box = 4, .image = 1)
WAITSCOPE_COMMAND(clEnqueueWriteImage, 11, ToDevice, 8, .blocking = 2, .box = 4, .image = 1)
WAITSCOPE_COMMAND(clEnqueueCopyImage, 9, OnDevice, 6, .box = 5, .image = 1)
WAITSCOPE_COMMAND(clEnqueueFillImage, 8, Fill, 5, .box = 4, .image = 1)
WAITSCOPE_COMMAND(clEnqueueCopyImageToBuffer, 9, OnDevice, 6, .box = 4, .image = 1)
WAITSCOPE_COMMAND(clEnqueueCopyBufferToImage, 9, OnDevice, 6, .box = 5, .image = 2)
WAITSCOPE_COMMAND(clEnqueueMapBuffer, 10, Map, 6, .blocking = 2, .bytes = 5)
WAITSCOPE_COMMAND(clEnqueueMapImage, 12, Map, 8, .blocking = 2, .box = 5, .image = 1)
WAITSCOPE_COMMAND(clEnqueueUnmapMemObject, 6, Map, 3)
WAITSCOPE_COMMAND(clEnqueueMigrateMemObjects, 7, Copy, 4)
WAITSCOPE_COMMAND(clEnqueueSVMMemcpy, 8, Copy, 5, .blocking = 1, .bytes = 4)
WAITSCOPE_COMMAND(clEnqueueSVMMemFill, 8, Fill, 5, .bytes = 4)
WAITSCOPE_COMMAND(clEnqueueSVMMap, 8, Map, 5, .blocking = 1, .bytes = 4)
WAITSCOPE_COMMAND(clEnqueueSVMUnmap, 5, Map, 2)
WAITSCOPE_CL_WRAPPER(clEnqueueBarrierWithWaitList, 4, enqueue_barrier)
WAITSCOPE_CL_WRAPPER(clEnqueueMarkerWithWaitList, 4, enqueue_barrier)
WAITSCOPE_CL_WRAPPER(clEnqueueWaitForEvents, 3, enqueue_barrier)
// clang-format on

}  // namespace waitscope::record::opencl
