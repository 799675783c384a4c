// CUDA programs whose waits and counts are known. The argument picks one, and the script `check`
// has the answers. Each prints how many kernels have run, and exits with 77 if CUDA fails.

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int planted_milliseconds = 500;

unsigned* kernels_run = nullptr;  // On the device.

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::printf("no result: %s\n", cudaGetErrorString(status));
        std::exit(77);
    }
}

__device__ unsigned long long nanoseconds() {
    unsigned long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__global__ void slow_kernel(unsigned* count, int milliseconds) {
    const unsigned long long end = nanoseconds() + milliseconds * 1'000'000ULL;
    while (nanoseconds() < end) {
    }
    atomicAdd(count, 1);
}

__global__ void quick_kernel(unsigned* count) {
    atomicAdd(count, 1);
}

__attribute__((noinline)) void slow_host_work() {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point end = Clock::now() + std::chrono::milliseconds(planted_milliseconds);
    while (Clock::now() < end) {
        for (volatile int index = 0; index < 100'000; index = index + 1) {
        }
    }
}

cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    return stream;
}

void launch_quick_kernels(int count, cudaStream_t stream = nullptr) {
    for (int index = 0; index < count; ++index) {
        quick_kernel<<<1, 1, 0, stream>>>(kernels_run);
    }
    check(cudaStreamSynchronize(stream));
}

// The copy waits for all work that has been launched.
void print_count() {
    unsigned count = 0;
    check(cudaMemcpy(&count, kernels_run, sizeof(count), cudaMemcpyDeviceToHost));
    std::printf("%u kernels\n", count);
    std::fflush(stdout);
}

void kernel_wait() {
    slow_kernel<<<1, 1>>>(kernels_run, planted_milliseconds);
    check(cudaDeviceSynchronize());
    print_count();
}

void late_launch() {
    launch_quick_kernels(1);
    slow_host_work();
    launch_quick_kernels(1);
    print_count();
}

void stream_wait() {
    cudaStream_t producer = new_stream();
    cudaStream_t consumer = new_stream();
    cudaEvent_t produced = nullptr;
    check(cudaEventCreate(&produced));
    launch_quick_kernels(1, consumer);
    slow_kernel<<<1, 1, 0, producer>>>(kernels_run, planted_milliseconds);
    check(cudaEventRecord(produced, producer));
    check(cudaStreamWaitEvent(consumer, produced));
    launch_quick_kernels(1, consumer);
    print_count();
}

void copies() {
    std::vector<char> on_host(1'000'000);
    void* on_device = nullptr;
    check(cudaMalloc(&on_device, on_host.size()));
    for (int index = 0; index < 10; ++index) {
        check(cudaMemcpy(on_device, on_host.data(), on_host.size(), cudaMemcpyHostToDevice));
    }
    print_count();
}

void graph() {
    cudaStream_t stream = new_stream();
    cudaGraph_t captured = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int node = 0; node < 3; ++node) {
        quick_kernel<<<1, 1, 0, stream>>>(kernels_run);
    }
    check(cudaStreamEndCapture(stream, &captured));
    check(cudaGraphInstantiateWithFlags(&executable, captured, 0));
    for (int launch = 0; launch < 10; ++launch) {
        check(cudaGraphLaunch(executable, stream));
    }
    print_count();
}

void threads() {
    std::vector<std::thread> launchers;
    for (int index = 0; index < 4; ++index) {
        launchers.emplace_back([] { launch_quick_kernels(25'000, new_stream()); });
    }
    for (std::thread& launcher : launchers) {
        launcher.join();
    }
    print_count();
}

void reset() {
    launch_quick_kernels(100);
    print_count();
    check(cudaDeviceReset());
}

void immediate_exit() {
    launch_quick_kernels(100);
    print_count();
    ::_exit(0);
}

void hang() {
    launch_quick_kernels(1000);
    print_count();
    slow_kernel<<<1, 1>>>(kernels_run, 6000);
    ::sleep(3);
    std::raise(SIGKILL);
}

}  // namespace

int main(int count, char** arguments) {
    const std::map<std::string, void (*)()> programs = {{"kernel_wait", kernel_wait},
                                                        {"late_launch", late_launch},
                                                        {"stream_wait", stream_wait},
                                                        {"copies", copies},
                                                        {"graph", graph},
                                                        {"threads", threads},
                                                        {"reset", reset},
                                                        {"immediate_exit", immediate_exit},
                                                        {"hang", hang}};
    if (count != 2 || programs.count(arguments[1]) == 0) {
        std::fprintf(stderr, "usage: planted PROGRAM\n");
        return 2;
    }
    // Loading a kernel at its first launch would wait for those that are running.
    ::setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    check(cudaMalloc(&kernels_run, sizeof(unsigned)));
    check(cudaMemset(kernels_run, 0, sizeof(unsigned)));
    programs.at(arguments[1])();
}
