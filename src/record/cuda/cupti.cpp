// All use of CUPTI. The driver calls InitializeInjection in the library that
// CUDA_INJECTION64_PATH names, so CUPTI is loaded only into processes that really use a GPU.

#include <cupti_version.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <mutex>

#include "record/core/thread.h"
#include "record/cuda/activities.h"
#include "record/cuda/calls.h"
#include "record/devices/device_log.h"
#include "record/system/next.h"
#include "record/system/spin_lock.h"

namespace waitscope::record::cuda {
namespace {

constexpr size_t buffer_size = size_t{1} << 20;

// clang-format off
#define WAITSCOPE_CUPTI_FUNCTIONS(X) \
    X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiEnableDomain) \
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
constinit SpinLock flush_lock;
constinit bool has_exited = false;

void* open_cupti(uint64_t major_version, int flags) {
    Text name;
    name << "libcupti.so." << major_version;
    return ::dlopen(name.c_str(), RTLD_NOW | flags);
}

// The program's own comes first, since two in one process would not work. CUDA 12 and 13 agree on
// all that is read here; another version may not.
bool load_cupti() {
    constexpr uint64_t built_for = CUDA_VERSION / 1000;
    const uint64_t other = built_for == 12 ? 13 : 12;
    void* library = open_cupti(built_for, RTLD_NOLOAD);
    library = library != nullptr ? library : open_cupti(other, RTLD_NOLOAD);
    library = library != nullptr ? library : open_cupti(built_for, 0);
    library = library != nullptr ? library : ::dlopen(WAITSCOPE_CUPTI_LIBRARY, RTLD_NOW);
    library = library != nullptr ? library : open_cupti(other, 0);
    bool is_whole = library != nullptr;
#define WAITSCOPE_LOAD(name)                                                               \
    cupti.name =                                                                           \
        is_whole ? reinterpret_cast<decltype(&::name)>(::dlsym(library, #name)) : nullptr; \
    is_whole = cupti.name != nullptr;
    WAITSCOPE_CUPTI_FUNCTIONS(WAITSCOPE_LOAD)
#undef WAITSCOPE_LOAD
    ::dlerror();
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

void on_call(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
             const void* call) {
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API || domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        record_call(*static_cast<const CUpti_CallbackData*>(call));
    }
}

void give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
    *buffer = static_cast<uint8_t*>(PageMemory::allocate(buffer_size));
    *size = *buffer == nullptr ? 0 : buffer_size;
    *most_records = 0;
}

void take_buffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                 size_t used) {
    if (devices::are_wanted()) {
        CUpti_Activity* activity = nullptr;
        while (used > 0 &&
               cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) {
            log_activity(*activity);
        }
        size_t dropped = 0;
        if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
            dropped > 0) {
            devices::log(layout::LossRecord{dropped, 0});
        }
        tie_clocks();
    }
    if (buffer != nullptr) {
        PageMemory::release(buffer, buffer_size);
    }
}

// CUPTI by itself gives up only full buffers, which a killed run would lose.
void* flush_each_second(void* /*unused*/) {
    const Busy busy;
    for (;;) {
        ::sleep(1);
        const std::lock_guard guard(flush_lock);
        if (has_exited) {
            return nullptr;
        }
        cupti.cuptiActivityFlushAll(0);
    }
}

void start_flushing() {
    sigset_t all;
    sigset_t old;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread{};
    if (::pthread_create(&thread, nullptr, flush_each_second, nullptr) == 0) {
        ::pthread_detach(thread);
    }
    ::pthread_sigmask(SIG_SETMASK, &old, nullptr);
    std::atexit([] {
        if (devices::are_wanted()) {
            const Busy busy;
            const std::lock_guard guard(flush_lock);
            has_exited = true;
            cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        }
    });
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
    if (!load_cupti()) {
        report("CUDA is not recorded: libcupti.so.12 or .13 is not on LD_LIBRARY_PATH",
               CUPTI_SUCCESS);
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
        const Unnoticed unnoticed;
        if (this_process.is_recording()) {
            start();
        }
    }
    return 1;
}

}  // namespace waitscope::record::cuda
