#pragma once

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <string_view>

namespace waitscope::record {

// The kernel takes the TSC off this list when it sees cores disagree.
inline constexpr const char* clock_sources_file =
    "/sys/devices/system/clocksource/clocksource0/available_clocksource";

inline bool counter_is_reliable([[maybe_unused]] std::string_view clock_sources) {
#if defined(__x86_64__)
    constexpr unsigned power_management_leaf = 0x80000007;
    constexpr unsigned invariant_tsc = 1U << 8;
    unsigned unused = 0;
    unsigned features = 0;
    __get_cpuid(power_management_leaf, &unused, &unused, &unused, &features);
    return (features & invariant_tsc) != 0 && clock_sources.find("tsc ") != std::string_view::npos;
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

}  // namespace waitscope::record
