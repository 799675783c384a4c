#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "faults.h"

static cl_command_queue queue;

WORK(prepare)

static void check(cl_int status) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(1);
    }
}

static void CL_CALLBACK kernel(void* milliseconds) {
    work(*(double*)milliseconds);
}

/* The host waits for each kernel, although it needs no result before the end. */
static void in_turn(int step) {
    double milliseconds = 120;
    prepare(90);
    check(clEnqueueNativeKernel(queue, kernel, &milliseconds, sizeof(milliseconds), 0, NULL, NULL,
                                0, NULL, NULL));
    check(is_cured && step < STEPS - 1 ? clFlush(queue) : clFinish(queue));
}

int main(int argc, char** argv) {
    const Fault faults[] = {{"in_turn", in_turn}, {NULL, NULL}};
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int status = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    printf("Loop time of %f\n", run_steps(argc, argv, faults));
    return 0;
}
