// CUPTI's newer versions of a record only add fields at its end, so these are CUDA 12.0's.

#include "record/cuda/activities.h"

#include <charconv>
#include <cstdlib>

#include "record/core/filter.h"
#include "record/core/thread.h"
#include "record/cuda/calls.h"
#include "record/devices/device_log.h"
#include "record/system/handle_table.h"

namespace waitscope::record::cuda {
namespace {

using layout::WorkKind;

constinit HandleTable<uint64_t, bool> defined_devices{true};
constinit HandleTable<uint64_t, bool> defined_streams{true};

template <class Record>
const Record& as(const CUpti_Activity& activity) {
    return *reinterpret_cast<const Record*>(&activity);
}

// Under CUDA_VISIBLE_DEVICES=2,3 the process's device 0 is the host's device 2.
uint64_t index_on_host(uint32_t device) {
    const char* variable = std::getenv("CUDA_VISIBLE_DEVICES");
    std::string_view list = variable == nullptr ? "" : variable;
    for (uint32_t skipped = 0; skipped < device; ++skipped) {
        list.remove_prefix(std::min(before(list, ',').size() + 1, list.size()));
    }
    uint64_t index = device;
    std::from_chars(list.begin(), list.end(), index);
    return index;
}

void define_device(uint32_t device, std::span<const uint8_t> uuid) {
    if (!defined_devices.put(device, true) || !uuid.empty()) {
        devices::define_device(
            {device, layout::raw_clock, "NVIDIA GPU", index_on_host(device), uuid});
    }
}

uint64_t stream_key(uint32_t context, uint32_t stream) {
    return uint64_t{context} << 32 | stream;
}

template <class Record>
uint64_t stream_of(const Record& record) {
    const uint64_t key = stream_key(record.contextId, record.streamId);
    if (!defined_streams.put(key, true)) {
        define_device(record.deviceId, {});
        Text context;
        context << "CUDA context " << record.contextId;
        Text name;
        name << "stream " << record.streamId;
        devices::define_stream(key, record.deviceId, record.contextId, context.view(), name.view());
    }
    return key;
}

// Work without times had not ended when its buffer was given up, or found no room for them.
template <class Record>
void log_work(const Record& record, WorkKind what, uint64_t name, uint64_t bytes) {
    if (was_paused(record.correlationId)) {
        return;
    }
    if (record.start == 0 || record.end < record.start) {
        devices::log(layout::LossRecord{1, 0});
        return;
    }
    devices::log(layout::WorkRecord{stream_of(record), what, name, record.correlationId, bytes,
                                    record.start, record.end});
}

WorkKind direction_of(uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return WorkKind::ToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return WorkKind::FromDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return WorkKind::OnDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return WorkKind::BetweenDevices;
    default:
        return WorkKind::Copy;
    }
}

void log_kernel(const CUpti_ActivityKernel9& kernel) {
    log_work(kernel, WorkKind::Kernel,
             define_name(kernel.name != nullptr ? kernel.name : "(unknown kernel)"), 0);
}

template <class Record>
void log_copy(const Record& copy) {
    log_work(copy, direction_of(copy.copyKind), 0, copy.bytes);
}

void log_synchronisation(const CUpti_ActivitySynchronization& sync) {
    const uint32_t call = sync.correlationId;
    if (is_query(call) || was_paused(call)) {
        return;
    }
    const uint64_t stream = stream_key(sync.contextId, sync.streamId);
    switch (sync.type) {
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE:
        return devices::log(layout::EventAwaitRecord{call, sync.cudaEventId, layout::no_stream});
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT:
        return devices::log(layout::EventAwaitRecord{call, sync.cudaEventId, stream});
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE:
        return devices::log(layout::AwaitRecord{call, layout::no_stream, stream, call});
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE:
        return devices::log(layout::ContextAwaitRecord{call, sync.contextId});
    default:
        return;
    }
}

// The instances of one GPU under MIG work apart, and count as devices.
void log_device(const CUpti_ActivityDevice4& device) {
    const CUuuid uuid = device.isMigEnabled != 0 ? device.migUuid : device.uuid;
    if (device.isCudaVisible != 0) {
        define_device(device.id, std::bit_cast<std::array<uint8_t, 16>>(uuid));
    }
}

void log_event(const CUpti_ActivityCudaEvent& event) {
    devices::log(layout::EventRecord{event.correlationId, event.eventId,
                                     stream_key(event.contextId, event.streamId)});
}

}  // namespace

void log_activity(const CUpti_Activity& activity) {
    const Busy busy;
    switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_DEVICE:
        return log_device(as<CUpti_ActivityDevice4>(activity));
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return log_kernel(as<CUpti_ActivityKernel9>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return log_copy(as<CUpti_ActivityMemcpy5>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return log_copy(as<CUpti_ActivityMemcpyPtoP4>(activity));
    case CUPTI_ACTIVITY_KIND_MEMSET: {
        const auto& fill = as<CUpti_ActivityMemset4>(activity);
        return log_work(fill, WorkKind::Fill, 0, fill.bytes);
    }
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
        return log_synchronisation(as<CUpti_ActivitySynchronization>(activity));
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT:
        return log_event(as<CUpti_ActivityCudaEvent>(activity));
    default:
        return;
    }
}

}  // namespace waitscope::record::cuda
