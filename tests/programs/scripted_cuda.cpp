// Plays the parts of a CUDA program and of its driver, against the stand-in for libcupti.

#include <cupti_runtime_cbid.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>
#include <waitscope/waitscope.h>

#include <csignal>
#include <cstdlib>
#include <string_view>

#include "scripted_cupti.h"

extern "C" void start_proxy();

namespace {

namespace cupti = scripted_cupti;

#if CUDA_VERSION >= 13000
using Kernel = CUpti_ActivityKernel10;
using Copy = CUpti_ActivityMemcpy6;
using Sync = CUpti_ActivitySynchronization2;
using Event = CUpti_ActivityCudaEvent2;
#else
using Kernel = CUpti_ActivityKernel9;
using Copy = CUpti_ActivityMemcpy5;
using Sync = CUpti_ActivitySynchronization;
using Event = CUpti_ActivityCudaEvent;
#endif

constexpr uint64_t millisecond = 1'000'000;
uint32_t last_id = 0;

void sleep_until(uint64_t time) {
    while (cupti::now() != 0 && cupti::now() < time) {
        ::usleep(1000);
    }
}

// A runtime call, with the driver's call inside it.
uint32_t call(const char* name, uint64_t until = 0) {
    ++last_id;
    cupti::call(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_ENTER, name, last_id);
    cupti::call(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER, "cuInside", last_id);
    sleep_until(until);
    cupti::call(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT, "cuInside", last_id);
    cupti::call(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT, name, last_id);
    return last_id;
}

template <class Record>
Record on_stream(CUpti_ActivityKind kind, uint32_t id, uint32_t stream) {
    Record record{};
    record.kind = kind;
    record.correlationId = id;
    record.contextId = 1;
    record.streamId = stream;
    return record;
}

template <class Record>
uint64_t run(Record record, uint64_t start, uint64_t milliseconds) {
    record.start = start;
    record.end = start + milliseconds * millisecond;
    cupti::add(&record, sizeof(record));
    return record.end;
}

uint64_t kernel(uint32_t id, uint32_t stream, const char* name, uint64_t start,
                uint64_t milliseconds) {
    auto record = on_stream<Kernel>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, id, stream);
    record.name = name;
    return run(record, start, milliseconds);
}

void synchronise(uint32_t id, CUpti_ActivitySynchronizationType type, uint32_t stream) {
    auto record = on_stream<Sync>(CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, id, stream);
    record.type = type;
    record.cudaEventId = 5;
    cupti::add(&record, sizeof(record));
}

void record_event(uint32_t stream) {
    auto event = on_stream<Event>(CUPTI_ACTIVITY_KIND_CUDA_EVENT, call("cudaEventRecord"), stream);
    event.eventId = 5;
    cupti::add(&event, sizeof(event));
}

// An unrelated kernel ends while the host still waits, so that only the records can tell the cause.
void streams() {
    nvtxRangePushA("step");
    record_event(9);
    uint32_t id = call("cudaLaunchKernel");
    uint64_t end = kernel(id, 7, "_Z4slowPf", cupti::now(), 500);
    record_event(7);
    synchronise(call("cudaStreamWaitEvent"), CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT,
                8);
    end = kernel(call("cudaLaunchKernel"), 8, "after", end + 200 * millisecond, 10);
    end = kernel(call("cudaLaunchKernel"), 9, "unrelated", end, 100);
    synchronise(call("cudaStreamQuery"), CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, 8);
    synchronise(call("cudaStreamSynchronize", end),
                CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, 8);
    nvtxRangePop();
}

void graph_and_copies() {
    uint32_t id = call("cudaGraphLaunch");
    const uint64_t start = cupti::now();
    kernel(id, 7, "left", start, 20);
    uint64_t end = kernel(id, 7, "right", start, 30);
    auto fill = on_stream<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET, id, 7);
    fill.bytes = 100;
    end = run(fill, end, 1);
    auto copy = on_stream<Copy>(CUPTI_ACTIVITY_KIND_MEMCPY, last_id + 1, 7);
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    copy.bytes = 4096;
    call("cudaMemcpy", run(copy, end, 500));
    for (int poll = 0; poll < 10'000; ++poll) {
        call("cudaStreamQuery");
    }
}

void runtime_call(const char* name, CUpti_CallbackId id) {
    cupti::call(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_ENTER, name, ++last_id, id);
    cupti::call(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT, name, last_id, id);
}

// A thousand kernels finish, and the next one never does.
void hang() {
    for (int index = 0; index < 1000; ++index) {
        sleep_until(kernel(call("cudaLaunchKernel"), 7, "quick", cupti::now(), 0));
    }
    auto stuck =
        on_stream<Kernel>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, call("cudaLaunchKernel"), 7);
    stuck.name = "stuck";
    cupti::add(&stuck, sizeof(stuck), false);
}

[[noreturn]] void be_killed_later() {
    ::sleep(3);
    std::raise(SIGKILL);
    std::abort();
}

void describe_device() {
    CUpti_ActivityDevice4 device{};
    device.kind = CUPTI_ACTIVITY_KIND_DEVICE;
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    device.uuid.bytes[0] = visible == nullptr ? 'x' : visible[0];
    device.isCudaVisible = 1;
    cupti::add(&device, sizeof(device));
    device.uuid.bytes[0] = 'h';
    device.isCudaVisible = 0;
    cupti::add(&device, sizeof(device));
}

}  // namespace

int main(int argc, char** argv) {
    const std::string_view way = argc > 1 ? argv[1] : "";
    if (way == "taken") {
        cupti::refuse_subscribers();
    }
    if (const char* path = std::getenv("CUDA_INJECTION64_PATH")) {
        void* hook = ::dlsym(::dlopen(path, RTLD_NOW), "InitializeInjection");
        if (hook == nullptr || reinterpret_cast<int (*)()>(hook)() != 1) {
            return 1;
        }
    }
    cupti::call(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT, "cudaFree", 0);
    describe_device();
    if (way == "streams") {
        streams();
        return 0;
    }
    if (way == "hangs") {
        hang();
        be_killed_later();
    }
    graph_and_copies();
    if (way == "resets") {
        runtime_call("cudaDeviceReset", CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
        cupti::destroy_context();
    } else if (way == "exits_at_once") {
        ::_exit(0);
    } else if (way == "clutters") {
        start_proxy();
        runtime_call("cudaGetDevice", CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020);
        ::usleep(20'000);
    } else if (way == "drops") {
        cupti::drop(41);
        kernel(call("cudaLaunchKernel"), 7, "timeless", 0, 0);
    } else if (way == "pauses") {
        waitscope_pause();
        const uint32_t id = call("cudaLaunchKernel");
        waitscope_resume();
        sleep_until(kernel(id, 7, "unwanted", cupti::now(), 10));
    } else if (way == "killed") {
        be_killed_later();
    }
}
