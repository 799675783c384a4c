// Every queue is made with profiling. A program that did not ask for it does not get to see it.

#include <cstring>

#include "record/opencl/queues.h"
#include "record/opencl/wrapper.h"

namespace waitscope::record::opencl {
namespace {

constexpr size_t properties_argument = 2;

// Where profiling is refused, the program gets the queue that it asked for, and nothing is logged.
Word create_profiled(const Registers& from, Real& real, const Words& words, Word with_profiling,
                     cl_command_queue_properties properties, Queue::Asked asked) {
    Location* location = location_for_call(from);
    if (location == nullptr || (properties & CL_QUEUE_ON_DEVICE) != 0) {
        return call_real(real, words);
    }
    return RuntimeCall(*location, region_of(real), from).run([&] {
        Words changed = words;
        changed[properties_argument] = with_profiling;
        const Word queue = call_real(real, changed);
        if (queue == 0) {
            return call_real(real, words);
        }
        asked.lacks_profiling = (properties & CL_QUEUE_PROFILING_ENABLE) == 0;
        Queue::add(pointer_in<_cl_command_queue>(queue), pointer_in<_cl_context>(words[0]),
                   pointer_in<_cl_device_id>(words[1]), properties, asked);
        return queue;
    });
}

Word create_queue(const Registers& from, Real& real, const Words& words) {
    const cl_command_queue_properties properties = words[properties_argument];
    return create_profiled(from, real, words, properties | CL_QUEUE_PROFILING_ENABLE, properties,
                           {});
}

Word create_queue_from_list(const Registers& from, Real& real, const Words& words) {
    const auto* list = pointer_in<const cl_queue_properties>(words[properties_argument]);
    Queue::Asked asked;
    cl_queue_properties changed[std::size(asked.list) + 2] = {CL_QUEUE_PROPERTIES, 0};
    size_t length = 2;
    for (size_t& next = asked.list_length; list != nullptr && list[next] != 0; next += 2) {
        if (next + 3 > std::size(asked.list)) {
            return call_real(real, words);
        }
        const size_t place =
            list[next] == CL_QUEUE_PROPERTIES ? 0 : std::exchange(length, length + 2);
        changed[place] = asked.list[next] = list[next];
        changed[place + 1] = asked.list[next + 1] = list[next + 1];
    }
    asked.list_length += list != nullptr ? 1 : 0;
    const cl_command_queue_properties properties = changed[1];
    changed[1] |= CL_QUEUE_PROFILING_ENABLE;
    return create_profiled(from, real, words, reinterpret_cast<Word>(changed), properties, asked);
}

Queue* known_queue(Word handle) {
    return devices::are_wanted() ? Queue::find(pointer_in<_cl_command_queue>(handle)) : nullptr;
}

Word retain_queue(const Registers& /*from*/, Real& real, const Words& words) {
    if (Queue* queue = known_queue(words[0])) {
        queue->retain();
    }
    return call_real(real, words);
}

Word release_queue(const Registers& /*from*/, Real& real, const Words& words) {
    if (Queue* queue = known_queue(words[0])) {
        queue->collect(Queue::Depth::All);
        queue->release();
    }
    return call_real(real, words);
}

Word give_asked_list(const Queue::Asked& asked, const Words& words) {
    const size_t size = asked.list_length * sizeof(*asked.list);
    if (words[3] != 0 && words[2] < size) {
        return static_cast<Word>(CL_INVALID_VALUE);
    }
    if (words[3] != 0) {
        std::memcpy(pointer_in<void>(words[3]), asked.list, size);
    }
    if (words[4] != 0) {
        *pointer_in<size_t>(words[4]) = size;
    }
    return CL_SUCCESS;
}

Word queue_info(const Registers& /*from*/, Real& real, const Words& words) {
    const Queue* queue = known_queue(words[0]);
    const auto what = static_cast<cl_command_queue_info>(words[1]);
    if (queue != nullptr && what == CL_QUEUE_PROPERTIES_ARRAY) {
        return give_asked_list(queue->asked(), words);
    }
    const Word result = call_real(real, words);
    if (queue != nullptr && queue->asked().lacks_profiling && what == CL_QUEUE_PROPERTIES &&
        static_cast<cl_int>(result) == CL_SUCCESS && words[3] != 0) {
        *pointer_in<cl_command_queue_properties>(words[3]) &= ~CL_QUEUE_PROFILING_ENABLE;
    }
    return result;
}

Word profiling_info(const Registers& /*from*/, Real& real, const Words& words) {
    Word handle = 0;
    if (devices::are_wanted() && real.as<void()>() != nullptr) {
        WAITSCOPE_CL(clGetEventInfo)
        (pointer_in<_cl_event>(words[0]), CL_EVENT_COMMAND_QUEUE, sizeof(handle), &handle, nullptr);
    }
    const Queue* queue = known_queue(handle);
    return queue != nullptr && queue->asked().lacks_profiling
               ? static_cast<Word>(CL_PROFILING_INFO_NOT_AVAILABLE)
               : call_real(real, words);
}

}  // namespace

WAITSCOPE_CL_WRAPPER(clCreateCommandQueue, 4, create_queue)
WAITSCOPE_CL_WRAPPER(clCreateCommandQueueWithProperties, 4, create_queue_from_list)
WAITSCOPE_CL_WRAPPER(clRetainCommandQueue, 1, retain_queue)
WAITSCOPE_CL_WRAPPER(clReleaseCommandQueue, 1, release_queue)
WAITSCOPE_CL_WRAPPER(clGetCommandQueueInfo, 5, queue_info)
WAITSCOPE_CL_WRAPPER(clGetEventProfilingInfo, 5, profiling_info)

}  // namespace waitscope::record::opencl
