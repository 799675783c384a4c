#include "record/opencl/device_names.h"

#include <algorithm>

#include "record/devices/device_log.h"
#include "record/system/handle_table.h"

namespace waitscope::record::opencl {
namespace {

constexpr cl_uint most_devices = 64;
constexpr cl_device_info uuid_info = 0x106A;  // Of cl_khr_device_uuid.

template <class T>
T info_of(cl_device_id device, cl_device_info what) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some of the values are handles
    const cl_int status = WAITSCOPE_CL(clGetDeviceInfo)(device, what, sizeof(T), &value, nullptr);
    return status == CL_SUCCESS ? value : T{};
}

std::string_view kind_of(cl_device_id device) {
    const auto type = info_of<cl_device_type>(device, CL_DEVICE_TYPE);
    if ((type & CL_DEVICE_TYPE_GPU) == 0) {
        return (type & CL_DEVICE_TYPE_CPU) != 0 ? "OpenCL CPU" : "OpenCL accelerator";
    }
    switch (info_of<cl_uint>(device, CL_DEVICE_VENDOR_ID)) {
    case 0x10de:
        return "NVIDIA GPU";
    case 0x1002:
        return "AMD GPU";
    case 0x8086:
        return "Intel GPU";
    default:
        return "OpenCL GPU";
    }
}

// A sub-device is a part of its parent.
cl_device_id whole_of(cl_device_id device) {
    auto* parent = info_of<cl_device_id>(device, CL_DEVICE_PARENT_DEVICE);
    return parent != nullptr && parent != device ? whole_of(parent) : device;
}

uint64_t index_of(cl_device_id device) {
    cl_device_id all[most_devices] = {};
    cl_uint count = 0;
    WAITSCOPE_CL(clGetDeviceIDs)
    (info_of<cl_platform_id>(device, CL_DEVICE_PLATFORM), CL_DEVICE_TYPE_ALL, most_devices, all,
     &count);
    cl_device_id* own = std::find(all, all + std::min(count, most_devices), device);
    return std::count_if(all, own,
                         [&](cl_device_id other) { return kind_of(other) == kind_of(device); });
}

}  // namespace

uint64_t define_device(cl_device_id device) {
    static constinit HandleTable<uint64_t, bool> defined{true};
    device = whole_of(device);
    const auto key = reinterpret_cast<uintptr_t>(device);
    if (!defined.put(key, true)) {
        using Uuid = std::array<uint8_t, 16>;
        const auto uuid = info_of<Uuid>(device, uuid_info);
        devices::define_device({key,
                                key,
                                kind_of(device),
                                index_of(device),
                                {uuid.data(), uuid == Uuid{} ? 0 : uuid.size()}});
    }
    return key;
}

}  // namespace waitscope::record::opencl
