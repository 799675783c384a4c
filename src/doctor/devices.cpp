#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "base/text.h"
#include "doctor/doctor.h"
#include "doctor/probe.h"
#include "launch/features.h"

// The functions' types are spelled out, since this must also work in a build without their headers.
namespace waitscope::doctor {
namespace {

std::string opencl_platforms() {
    constexpr uint32_t platform_name = 0x0902;
    void* library = ::dlopen("libOpenCL.so.1", RTLD_NOW);
    auto* list = function_in<int(uint32_t, void**, uint32_t*)>(library, "clGetPlatformIDs");
    auto* ask =
        function_in<int(void*, uint32_t, size_t, void*, size_t*)>(library, "clGetPlatformInfo");
    std::array<void*, 16> platforms{};
    if (list == nullptr || ask == nullptr ||
        list(platforms.size(), platforms.data(), nullptr) != 0) {
        return "";
    }
    std::vector<std::string> names;
    for (void* platform : platforms) {
        std::array<char, 256> name{};
        if (platform != nullptr &&
            ask(platform, platform_name, name.size() - 1, name.data(), nullptr) == 0) {
            names.emplace_back(name.data());
        }
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

Item examine_opencl() {
    const std::optional<std::string> platforms = probe(opencl_platforms);
    if (!platforms) {
        return {State::Absent, "OpenCL has no platform here."};
    }
    if (!launch::features::has_opencl) {
        return {State::Lacking,
                "OpenCL is here, and waitscope was built without it. Build it again "
                "with -DOPENCL_INCLUDE_DIR=/the/folder/above/CL."};
    }
    return {State::Works, fmt::format("OpenCL is recorded, on {}.", *platforms)};
}

std::string cuda_devices() {
    void* driver = ::dlopen("libcuda.so.1", RTLD_NOW);
    auto* start = function_in<int(unsigned)>(driver, "cuInit");
    auto* count = function_in<int(int*)>(driver, "cuDeviceGetCount");
    int devices = 0;
    const bool works =
        start != nullptr && count != nullptr && start(0) == 0 && count(&devices) == 0;
    return works && devices > 0 ? counted(devices, "NVIDIA GPU") : "";
}

Item examine_cuda() {
    const bool is_built = *launch::features::cupti_library != '\0';
    const std::optional<std::string> devices = probe(cuda_devices);
    const std::string found = devices ? "CUDA has " + *devices : "CUDA has no GPU here";
    const State without = devices ? State::Lacking : State::Absent;
    if (!is_built) {
        return {without, found +
                             ". To record it, build waitscope again with "
                             "-DCUDA_HOME=/a/toolkit, of CUDA 12 or later."};
    }
    if (!can_load("libcupti.so.13") && !can_load("libcupti.so.12") &&
        !can_load(launch::features::cupti_library)) {
        return {without, found +
                             ". To record it, add the folder of the toolkit's libcupti.so to "
                             "LD_LIBRARY_PATH."};
    }
    return devices ? Item{State::Works, found + ", and is recorded through CUPTI."}
                   : Item{State::Absent, found + ". Ask again on a node that has one."};
}

Item examine_amd() {
    std::error_code ignored;
    if (!std::filesystem::exists("/dev/kfd", ignored)) {
        return {State::Absent, "There is no AMD GPU here."};
    }
    return {State::Lacking,
            "HIP is not recorded. Run the program under rocprofv3 --sys-trace, and "
            "give its database to waitscope analyze."};
}

}  // namespace

Items examine_devices() {
    return {examine_opencl(), examine_cuda(), examine_amd()};
}

}  // namespace waitscope::doctor
