// The calls that synchronise, and those that are only timed.

#include "record/opencl/queues.h"
#include "record/opencl/wrapper.h"
#include "record/system/scratch.h"

namespace waitscope::record::opencl {
namespace {

Word timed(const Registers& from, Real& real, const Words& words) {
    const auto call = [&] { return call_real(real, words); };
    Location* location = real.as<void()>() == nullptr ? nullptr : location_for_call(from);
    return location == nullptr ? call() : RuntimeCall(*location, region_of(real), from).run(call);
}

// Work is collected before the call's end is timed, so that it is known to have ended by then.
Word finish(const Registers& from, Real& real, const Words& words) {
    Location* location = location_for_call(from);
    if (location == nullptr) {
        return call_real(real, words);
    }
    RuntimeCall call(*location, region_of(real), from);
    uint64_t last = 0;
    const Word result = call.run([&] {
        const Word status = call_real(real, words);
        Queue* queue = Queue::find(pointer_in<_cl_command_queue>(words[0]));
        last = queue == nullptr ? 0 : queue->collect(Queue::Depth::All);
        Queue::collect_all(Queue::Depth::Some);
        return status;
    });
    write_awaited(call, last);
    return result;
}

Word wait_for_events(const Registers& from, Real& real, const Words& words) {
    Location* location = location_for_call(from);
    const auto* events = pointer_in<const cl_event>(words[1]);
    if (location == nullptr || events == nullptr) {
        return call_real(real, words);
    }
    RuntimeCall call(*location, region_of(real), from);
    const Scratch<uint64_t> launches(static_cast<int>(words[0]));
    for (int index = 0; index < launches.size(); ++index) {
        launches[index] = Queue::launch_of(events[index]);
    }
    const Word result = call.run([&] {
        const Word status = call_real(real, words);
        Queue::collect_all(Queue::Depth::Some);
        return status;
    });
    for (int index = 0; index < launches.size(); ++index) {
        write_awaited(call, launches[index]);
    }
    return result;
}

// Programs ask in a loop whether a command has ended, so such calls are merged as MPI's tests are.
Word event_info(const Registers& from, Real& real, const Words& words) {
    Location* location = static_cast<cl_event_info>(words[1]) == CL_EVENT_COMMAND_EXECUTION_STATUS
                             ? location_for_call(from)
                             : nullptr;
    if (location == nullptr) {
        return call_real(real, words);
    }
    const Busy busy;
    const uint64_t start = location->now();
    const Word result = call_real(real, words);
    const auto* status = pointer_in<const cl_int>(words[3]);
    if (static_cast<cl_int>(result) == CL_SUCCESS && status != nullptr && *status == CL_COMPLETE) {
        Queue::collect_all(Queue::Depth::Some);
    }
    location->add_failed_poll(region_of(real), start, location->now(), from);
    return result;
}

}  // namespace

WAITSCOPE_CL_WRAPPER(clFinish, 1, finish)
WAITSCOPE_CL_WRAPPER(clWaitForEvents, 2, wait_for_events)
WAITSCOPE_CL_WRAPPER(clGetEventInfo, 5, event_info)

WAITSCOPE_CL_WRAPPER(clGetPlatformIDs, 3, timed)
WAITSCOPE_CL_WRAPPER(clGetDeviceIDs, 5, timed)
WAITSCOPE_CL_WRAPPER(clCreateSubDevices, 5, timed)
WAITSCOPE_CL_WRAPPER(clCreateContext, 6, timed)
WAITSCOPE_CL_WRAPPER(clCreateContextFromType, 5, timed)
WAITSCOPE_CL_WRAPPER(clReleaseContext, 1, timed)
WAITSCOPE_CL_WRAPPER(clCreateBuffer, 5, timed)
WAITSCOPE_CL_WRAPPER(clCreateBufferWithProperties, 6, timed)
WAITSCOPE_CL_WRAPPER(clCreateSubBuffer, 5, timed)
WAITSCOPE_CL_WRAPPER(clCreateImage, 6, timed)
WAITSCOPE_CL_WRAPPER(clCreateImage2D, 8, timed)
WAITSCOPE_CL_WRAPPER(clCreateImage3D, 10, timed)
WAITSCOPE_CL_WRAPPER(clReleaseMemObject, 1, timed)
WAITSCOPE_CL_WRAPPER(clSVMAlloc, 4, timed)
WAITSCOPE_CL_WRAPPER(clSVMFree, 2, timed)
WAITSCOPE_CL_WRAPPER(clCreateProgramWithSource, 5, timed)
WAITSCOPE_CL_WRAPPER(clCreateProgramWithBinary, 7, timed)
WAITSCOPE_CL_WRAPPER(clCreateProgramWithIL, 4, timed)
WAITSCOPE_CL_WRAPPER(clBuildProgram, 6, timed)
WAITSCOPE_CL_WRAPPER(clCompileProgram, 9, timed)
WAITSCOPE_CL_WRAPPER(clLinkProgram, 9, timed)
WAITSCOPE_CL_WRAPPER(clReleaseProgram, 1, timed)
WAITSCOPE_CL_WRAPPER(clCreateKernel, 3, timed)
WAITSCOPE_CL_WRAPPER(clCreateKernelsInProgram, 4, timed)
WAITSCOPE_CL_WRAPPER(clReleaseKernel, 1, timed)
WAITSCOPE_CL_WRAPPER(clSetKernelArg, 4, timed)
WAITSCOPE_CL_WRAPPER(clSetKernelArgSVMPointer, 3, timed)
WAITSCOPE_CL_WRAPPER(clCreateUserEvent, 2, timed)
WAITSCOPE_CL_WRAPPER(clSetUserEventStatus, 2, timed)
WAITSCOPE_CL_WRAPPER(clEnqueueMarker, 2, timed)
WAITSCOPE_CL_WRAPPER(clEnqueueBarrier, 1, timed)
WAITSCOPE_CL_WRAPPER(clFlush, 1, timed)

}  // namespace waitscope::record::opencl
