// Each rank relaxes its slab on an OpenCL device, and the ranks then agree on the residual. Rank
// 0's slab has a stiff region that takes a kernel of its own, so the others wait for it in MPI.
//
//     waitscope run -- mpirun -n 2 ./offload

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { cells = 256, steps = 10 };

static const char* source =
    "void sweep(global float* slab, int rounds) {"
    "    float value = slab[get_global_id(0)];"
    "    for (int round = 0; round < rounds; ++round) value = 0.5f * value + native_sin(value);"
    "    slab[get_global_id(0)] = value;"
    "}"
    "kernel void relax(global float* slab) { sweep(slab, 2000); }"
    "kernel void relax_stiff_region(global float* slab) { sweep(slab, 40000); }";

static void check(cl_int status, const char* what) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "offload: %s failed with OpenCL error %d\n", what, status);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static cl_device_id first_device(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    return device;
}

static cl_kernel kernel_on(cl_mem slab, cl_program program, const char* name) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, name);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &slab), name);
    return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel) {
    const size_t size = cells;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL), "a launch");
}

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    float values[cells];
    for (int cell = 0; cell < cells; ++cell) {
        values[cell] = 1.0F + (float)cell;
    }
    cl_int status = CL_SUCCESS;
    cl_device_id device = first_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "making a queue");
    cl_mem slab = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(values), values, &status);
    check(status, "making a buffer");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "compiling");
    cl_kernel relax = kernel_on(slab, program, "relax");
    cl_kernel relax_stiff_region = kernel_on(slab, program, "relax_stiff_region");

    float residual = 0;
    for (int step = 0; step < steps; ++step) {
        launch(queue, relax);
        if (rank == 0) {
            launch(queue, relax_stiff_region);
        }
        check(clEnqueueReadBuffer(queue, slab, CL_TRUE, 0, sizeof(values), values, 0, NULL, NULL),
              "reading the slab");
        MPI_Allreduce(values, &residual, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        printf("residual %.3f after %d steps\n", residual, steps);
    }

    clReleaseKernel(relax);
    clReleaseKernel(relax_stiff_region);
    clReleaseProgram(program);
    clReleaseMemObject(slab);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
