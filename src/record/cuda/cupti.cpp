// All use of CUPTI. The driver calls InitializeInjection in the library that
// CUDA_INJECTION64_PATH names, so CUPTI is loaded only into processes that really use a GPU.

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "record/core/life.h"
#include "record/core/thread.h"
#include "record/cuda/activities.h"
#include "record/cuda/buffers.h"
#include "record/cuda/calls.h"
#include "record/cuda/library.h"
#include "record/devices/device_log.h"
#include "record/system/next.h"

namespace waitscope::record::cuda {
namespace {

// clang-format off
#define WAITSCOPE_CUPTI_FUNCTIONS(X) \
    X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiEnableDomain) X(cuptiEnableCallback) \
    X(cuptiActivityRegisterTimestampCallback) X(cuptiActivityRegisterCallbacks) \
    X(cuptiActivityEnable) X(cuptiActivityGetNextRecord) X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityFlushAll)
// clang-format on

struct Functions {
#define WAITSCOPE_MEMBER(name) decltype(&::name) name = nullptr;
    WAITSCOPE_CUPTI_FUNCTIONS(WAITSCOPE_MEMBER)
#undef WAITSCOPE_MEMBER
};

constinit Functions cupti;
constinit bool is_collecting = false;

// Frameworks make these all the time, and none of them waits. PyTorch's Kineto leaves them out too.
// The driver's are listed as well, or they would be recorded in place of the runtime's.
constexpr CUpti_CallbackId trivial_runtime_calls[] = {
    CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaSetDevice_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaGetLastError_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaPeekAtLastError_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaEventCreate_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaEventCreateWithFlags_v3020,
    CUPTI_RUNTIME_TRACE_CBID_cudaEventDestroy_v3020};
constexpr CUpti_CallbackId trivial_driver_calls[] = {
    CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent,
    CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent,
    CUPTI_DRIVER_TRACE_CBID_cuCtxGetDevice,
    CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState,
    CUPTI_DRIVER_TRACE_CBID_cuKernelGetAttribute,
    CUPTI_DRIVER_TRACE_CBID_cuEventCreate,
    CUPTI_DRIVER_TRACE_CBID_cuEventDestroy_v2};

bool load_functions(void* library) {
    bool is_whole = library != nullptr;
#define WAITSCOPE_LOAD(name)                                                                     \
    cupti.name =                                                                                 \
        is_whole ? reinterpret_cast<decltype(&::name)>(definition_in(library, #name)) : nullptr; \
    is_whole = cupti.name != nullptr;
    WAITSCOPE_CUPTI_FUNCTIONS(WAITSCOPE_LOAD)
#undef WAITSCOPE_LOAD
    return is_whole;
}

uint64_t raw_nanoseconds() {
    return nanoseconds_of(CLOCK_MONOTONIC_RAW);
}

// The quickest of a few tries is the one that was least interrupted.
void tie_clocks() {
    layout::TieRecord best{};
    uint64_t shortest = UINT64_MAX;
    for (int attempt = 0; attempt < 5; ++attempt) {
        const uint64_t before = this_process.clock().now();
        const uint64_t raw = raw_nanoseconds();
        const uint64_t duration = this_process.clock().now() - before;
        if (duration < shortest) {
            shortest = duration;
            best = {raw, before + duration / 2};
        }
    }
    devices::log(best);
}

bool destroys_a_context(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
        return id == CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020;
    }
    return id == CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2 ||
           id == CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2;
}

// A context's records are collected while it is still there. Forcing that would spoil the records
// of work that is running on other devices.
void on_call(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API) {
        return;
    }
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    record_call(call);
    if (call.callbackSite == CUPTI_API_ENTER && is_collecting && destroys_a_context(domain, id)) {
        cupti.cuptiActivityFlushAll(0);
    }
}

void give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
    *buffer = borrow_buffer();
    *size = *buffer == nullptr ? 0 : buffer_size;
    *most_records = records_per_buffer;
}

void take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                 size_t used) {
    if (!devices::are_wanted()) {
        return;
    }
    CUpti_Activity* activity = nullptr;
    while (used > 0 && cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) {
        log_activity(*activity);
    }
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped > 0) {
        devices::log(layout::LossRecord{dropped, 0});
    }
    if (buffer != nullptr) {
        return_buffer(buffer);
    }
}

// The last flush is left to the flushing thread too: _exit may be called in a signal handler, where
// CUPTI must not be, and a driver that is stuck must not keep the process from ending.
sem_t end_is_near;
sem_t last_flush_is_done;

bool await_for(sem_t& semaphore, time_t seconds) {
    timespec deadline{};
    ::clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    int result = 0;
    while ((result = ::sem_timedwait(&semaphore, &deadline)) != 0 && errno == EINTR) {
    }
    return result == 0;
}

// CUPTI by itself gives up only full buffers, and a killed run would lose the others.
void* flush_each_second(void* /*unused*/) {
    const Busy busy;
    for (bool is_last = false; !is_last;) {
        is_last = await_for(end_is_near, 1);
        cupti.cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        tie_clocks();
    }
    ::sem_post(&last_flush_is_done);
    return nullptr;
}

void flush_for_the_last_time() {
    constexpr time_t patience = 10;
    static constinit std::atomic<bool> is_done = false;
    if (!devices::are_wanted() || is_done.exchange(true)) {
        return;
    }
    ::sem_post(&end_is_near);
    if (!await_for(last_flush_is_done, patience)) {
        this_process.define(JournalLines().add(
            layout::word::loss, "CUPTI did not hand over the last work of the devices"));
    }
}

void start_flushing() {
    ::sem_init(&end_is_near, 0, 0);
    ::sem_init(&last_flush_is_done, 0, 0);
    sigset_t all;
    sigset_t old;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread{};
    is_collecting = ::pthread_create(&thread, nullptr, flush_each_second, nullptr) == 0;
    ::pthread_sigmask(SIG_SETMASK, &old, nullptr);
    if (is_collecting) {
        ::pthread_detach(thread);
        std::atexit(flush_for_the_last_time);
        at_immediate_exit(flush_for_the_last_time);
    } else {
        this_process.define(JournalLines().add(
            layout::word::loss, "no thread could be started to collect the work of the devices"));
    }
}

void report(std::string_view what, CUptiResult result) {
    const char* reason = nullptr;
    if (result != CUPTI_SUCCESS) {
        cupti.cuptiGetResultString(result, &reason);
    }
    Text text;
    text << what << (reason != nullptr ? ": " : "") << (reason != nullptr ? reason : "");
    this_process.note_parallelism();
    this_process.define(JournalLines().add(layout::word::loss, text.view()));
}

CUptiResult start_activities() {
    CUptiResult result = cupti.cuptiActivityRegisterTimestampCallback(raw_nanoseconds);
    result = result != CUPTI_SUCCESS
                 ? result
                 : cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result != CUPTI_SUCCESS) {
        return result;
    }
    tie_clocks();
    for (const CUpti_ActivityKind kind : activity_kinds) {
        const CUptiResult enabled = cupti.cuptiActivityEnable(kind);
        result = kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? enabled : result;
    }
    start_flushing();
    return result;
}

// There can be only one subscriber. Under another profiler or a debugger, that one stays.
void start() {
    Text why_not;
    if (!load_functions(open_cupti(why_not))) {
        Text loss;
        loss << "CUDA is not recorded: "
             << (why_not.view().empty() ? "libcupti is incomplete" : why_not.view());
        report(loss.view(), CUPTI_SUCCESS);
        return;
    }
    CUpti_SubscriberHandle subscriber = nullptr;
    if (const CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_call, nullptr);
        result != CUPTI_SUCCESS) {
        report("CUDA is not recorded, since CUPTI refuses", result);
        return;
    }
    cupti.cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    cupti.cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    for (const CUpti_CallbackId id : trivial_runtime_calls) {
        cupti.cuptiEnableCallback(0, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, id);
    }
    for (const CUpti_CallbackId id : trivial_driver_calls) {
        cupti.cuptiEnableCallback(0, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    if (const CUptiResult result = devices::is_logging() ? start_activities() : CUPTI_SUCCESS;
        result != CUPTI_SUCCESS) {
        report("CUDA's kernels are not recorded, since CUPTI refuses", result);
    }
}

}  // namespace

WAITSCOPE_EXPORTED int InitializeInjection() {
    static constinit std::atomic<bool> has_started = false;
    const Registers from = caller();
    if (devices::are_wanted() && !has_started.exchange(true)) {
        const Access gives_the_thread_a_location(Access::If::Wanted, from.sp);
        const LoaderCall loader_call;
        if (this_process.is_recording()) {
            start();
        }
    }
    return 1;
}

}  // namespace waitscope::record::cuda
