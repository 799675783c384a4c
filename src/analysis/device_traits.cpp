#include "analysis/device_traits.h"

#include "base/text.h"

namespace waitscope::analysis {
namespace {

using trace::Paradigm;

CallKind opencl_kind(std::string_view name) {
    if (is_any(name, {"clFinish", "clWaitForEvents", "WAIT FOR COMMAND QUEUE"})) {
        return CallKind::DeviceSync;
    }
    if (is_any(name, {"clEnqueueNDRangeKernel", "clEnqueueTask", "clEnqueueNativeKernel"})) {
        return CallKind::KernelLaunch;
    }
    const bool copies = starts_with_any(name, {"clEnqueueRead", "clEnqueueWrite", "clEnqueueCopy"});
    return copies ? CallKind::CopyLaunch : CallKind::DeviceCall;
}

// CUDA and HIP. Freeing memory synchronises the device.
CallKind runtime_kind(std::string_view name) {
    if (contains(name, "Graph") && !contains(name, "GraphLaunch")) {
        return CallKind::DeviceCall;  // Like cudaGraphAddMemcpyNode, it only describes work.
    }
    const bool is_asynchronous = contains(name, "Async");
    if (contains(name, "Synchronize") || contains(name, "SYNCHRONIZE") ||
        contains(name, "DeviceReset") || (contains(name, "Free") && !is_asynchronous)) {
        return CallKind::DeviceSync;
    }
    if (contains(name, "Memcpy")) {
        return is_asynchronous ? CallKind::CopyLaunch : CallKind::BlockingCopy;
    }
    const bool launches = contains(name, "Launch") && !contains(name, "HostFunc");
    return launches ? CallKind::KernelLaunch : CallKind::DeviceCall;
}

RegionTraits call_in(MetricId runtime, CallKind kind) {
    const bool can_block = kind == CallKind::DeviceSync || kind == CallKind::BlockingCopy;
    return {kind, runtime, none<MetricId>, Needs::Nothing, can_block};
}

}  // namespace

// Tools give these paradigms to users' ranges too, so the name must fit.
RegionTraits device_call_traits(const trace::Region& region) {
    const std::string_view name = region.name;
    const bool is_of_score_p = is_any(name, {"DEVICE SYNCHRONIZE", "WAIT FOR COMMAND QUEUE"});
    if (region.paradigm == Paradigm::Cuda && (is_of_score_p || name.starts_with("cu"))) {
        return call_in("cuda_time"_metric, runtime_kind(name));
    }
    if (region.paradigm == Paradigm::OpenCl && (is_of_score_p || name.starts_with("cl"))) {
        return call_in("opencl_time"_metric, opencl_kind(name));
    }
    if (region.paradigm == Paradigm::Hip && starts_with_any(name, {"hip", "__hip", "hsa_"})) {
        return call_in("hip_time"_metric, runtime_kind(name));
    }
    if (region.paradigm == Paradigm::OpenAcc) {
        return {CallKind::Other, "openacc_time"_metric};
    }
    return {};
}

RegionTraits stream_traits(const trace::Region& region, const RegionTraits& as_on_a_thread) {
    using trace::RegionRole;
    if (is_any(region.name, {"COMPUTE IDLE", "GPU IDLE", "BUFFER FLUSH", stream_idle_name})) {
        return {CallKind::StreamIdle, "device_idle"_metric};
    }
    if (region.role == RegionRole::DataTransfer || trace::is_copying_kernel(region.name)) {
        return {CallKind::Transfer, "device_copies"_metric, "device_copy_count"_metric};
    }
    if (region.role == RegionRole::Allocate || region.role == RegionRole::Deallocate) {
        return {CallKind::StreamIdle, "device_time"_metric};
    }
    // A coprocessor may run OpenMP, and a recorder may mark its own time.
    const bool is_of_another_kind =
        as_on_a_thread.nature == Nature::Pause ||
        (as_on_a_thread.time_metric != "comp"_metric && !is_device_call(as_on_a_thread.kind));
    if (is_of_another_kind) {
        return as_on_a_thread;
    }
    if (trace::is_collective_kernel(region.name)) {
        return {CallKind::CollectiveKernel, "device_collectives"_metric,
                "device_kernel_count"_metric};
    }
    return {CallKind::Kernel, "device_kernels"_metric, "device_kernel_count"_metric};
}

}  // namespace waitscope::analysis
