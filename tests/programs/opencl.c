// Ways of using OpenCL, chosen by the argument. It prints what a program can see of its queues.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_device_id device;
static cl_context context;
static cl_mem buffer;
static char bytes[4096];

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        printf("OpenCL error %d\n", status);
        exit(1);
    }
}

static void CL_CALLBACK sleep_for(void* microseconds) {
    usleep(*(unsigned*)microseconds);
}

// A native kernel takes as long as it is told to, however busy the machine is.
static cl_event nap(cl_command_queue queue, unsigned microseconds, cl_event after) {
    cl_event event = NULL;
    check(clEnqueueNativeKernel(queue, sleep_for, &microseconds, sizeof(microseconds), 0, NULL,
                                NULL, after != NULL, after != NULL ? &after : NULL, &event));
    return event;
}

static cl_command_queue queue_with(cl_command_queue_properties properties) {
    return clCreateCommandQueue(context, device, properties, NULL);
}

static void show(cl_command_queue queue) {
    cl_command_queue_properties properties = 0;
    size_t list_size = 0;
    cl_ulong time = 0;
    cl_event event = nap(queue, 1000, NULL);
    check(clWaitForEvents(1, &event));
    check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof(properties), &properties, NULL));
    check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &list_size));
    const cl_int status =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(time), &time, NULL);
    const cl_int bad = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 99999, bytes, 0, NULL, NULL);
    printf("properties %d, list %zu, profiling %d, bad read %d\n", (int)properties, list_size,
           status, bad);
    check(clReleaseEvent(event));
    check(clReleaseCommandQueue(queue));
}

static void properties(void) {
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                        0};
    show(queue_with(0));
    show(queue_with(CL_QUEUE_PROFILING_ENABLE));
    show(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
    show(clCreateCommandQueueWithProperties(context, device, list, NULL));
}

static void copies(void) {
    cl_command_queue queue = queue_with(0);
    const size_t origin[] = {0, 0, 0};
    const size_t box[] = {10, 3, 1};
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 1000, bytes, 0, NULL, NULL));
    check(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 200, 0, NULL, NULL));
    check(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 2048, 64, 0, NULL, NULL));
    nap(queue, 500000, NULL);
    check(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, box, 0, 0, 0, 0, bytes, 0,
                                  NULL, NULL));
    printf("%c\n", bytes[29]);
}

static void out_of_order(void) {
    cl_command_queue queue = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    nap(queue, 500000, NULL);
    nap(queue, 400000, NULL);
    check(clFinish(queue));
}

static void two_queues(void) {
    cl_event second = nap(queue_with(0), 1000, nap(queue_with(0), 500000, NULL));
    check(clWaitForEvents(1, &second));
}

__attribute__((noinline)) static void guilty_host_work(void) {
    usleep(500000);
    __asm__ volatile("");
}

static void late_launch(void) {
    cl_command_queue queue = queue_with(0);
    nap(queue, 1000, NULL);
    check(clFinish(queue));
    guilty_host_work();
    nap(queue, 1000, NULL);
    check(clFinish(queue));
}

static void polls(void) {
    cl_event event = nap(queue_with(0), 300000, NULL);
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE;) {
        check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status,
                             NULL));
    }
}

static void many(void) {
    for (int round = 0; round < 50; ++round) {
        cl_command_queue queue = queue_with(0);
        for (int command = 0; command < 200; ++command) {
            clReleaseEvent(nap(queue, 0, NULL));
        }
        check(clFinish(queue));
        check(clReleaseCommandQueue(queue));
    }
}

static void killed(void) {
    late_launch();
    raise(SIGKILL);
}

static void each(void) {
    cl_command_queue queue = queue_with(0);
    for (int kernel = 0; kernel < 10; ++kernel) {
        nap(queue, 30000, NULL);
        check(clFinish(queue));
    }
}

static void hangs(void) {
    cl_command_queue queue = queue_with(0);
    nap(queue, 600000000, NULL);
    check(clFinish(queue));
}

static void unfinished(void) {
    nap(queue_with(0), 1000, clCreateUserEvent(context, NULL));
    if (fork() == 0) {
        exit(0);
    }
    wait(NULL);
}

int main(int argc, char** argv) {
    const struct {
        const char* name;
        void (*run)(void);
    } ways[] = {{"properties", properties},
                {"copies", copies},
                {"out_of_order", out_of_order},
                {"two_queues", two_queues},
                {"late_launch", late_launch},
                {"polls", polls},
                {"many", many},
                {"killed", killed},
                {"each", each},
                {"hangs", hangs},
                {"unfinished", unfinished}};
    cl_platform_id platform = NULL;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(bytes), NULL, NULL);
    for (size_t index = 0; argc > 1 && index < sizeof(ways) / sizeof(*ways); ++index) {
        if (strcmp(argv[1], ways[index].name) == 0) {
            ways[index].run();
        }
    }
    return 0;
}
