// Two CUDA streams, of which the second waits for the first, while the host waits for both.
//
//     nvcc -o streams streams.cu && waitscope run -- ./streams

#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int cells = 1 << 16;
constexpr int steps = 10;

__device__ void spin(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

__global__ void slow_produce(float* values) {
    spin(100'000'000);
    values[threadIdx.x] += 1;
}

__global__ void consume(float* values) {
    spin(1'000'000);
    values[threadIdx.x] *= 0.5F;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::printf("no result: %s\n", cudaGetErrorString(status));
        std::exit(77);
    }
}

}  // namespace

int main() {
    std::vector<float> values(cells);
    float* on_device = nullptr;
    cudaStream_t producer = nullptr;
    cudaStream_t consumer = nullptr;
    cudaEvent_t produced = nullptr;
    nvtxRangePushA("set-up");
    check(cudaMalloc(&on_device, sizeof(float) * cells));
    check(cudaMemset(on_device, 0, sizeof(float) * cells));
    check(cudaStreamCreate(&producer));
    check(cudaStreamCreate(&consumer));
    check(cudaEventCreate(&produced));
    nvtxRangePop();

    for (int step = 0; step < steps; ++step) {
        nvtxRangePushA("step");
        slow_produce<<<1, 32, 0, producer>>>(on_device);
        check(cudaEventRecord(produced, producer));
        check(cudaStreamWaitEvent(consumer, produced));
        consume<<<1, 32, 0, consumer>>>(on_device);
        check(cudaStreamSynchronize(consumer));
        nvtxRangePop();
    }
    check(cudaMemcpy(values.data(), on_device, sizeof(float) * cells, cudaMemcpyDeviceToHost));
    std::printf("result %.3f\n", values.front());
    check(cudaFree(on_device));
}
