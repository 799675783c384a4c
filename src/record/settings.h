#pragma once

#include <array>
#include <cstdint>

// What `waitscope record` tells the recorder. Both are of one build, so this is no stored format.
namespace waitscope::record {

inline constexpr const char* folder_variable = "WAITSCOPE_INTERNAL_FOLDER";
// The numbers of Settings, in order, each followed by a comma.
inline constexpr const char* settings_variable = "WAITSCOPE_INTERNAL_SETTINGS";
inline constexpr const char* filter_variable = "WAITSCOPE_INTERNAL_FILTER";
inline constexpr const char* counters_variable = "WAITSCOPE_INTERNAL_COUNTERS";

// All that `waitscope record` may set, and that a launcher has to pass on to other hosts.
inline constexpr const char* recording_variables[] = {
    folder_variable, settings_variable, filter_variable,         counters_variable,
    "LD_PRELOAD",    "LD_LIBRARY_PATH", "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH",
    "ASAN_OPTIONS"};

struct Settings {
    uint64_t maps_files = 1;
    uint64_t takes_stacks = 1;
    uint64_t sample_rate = 250;
    uint64_t throttles = 1;
    uint64_t records_io = 0;
    uint64_t records_devices = 1;
    uint64_t is_summary = 0;
    uint64_t syncs_clocks = 0;
    uint64_t has_heartbeat = 1;
    uint64_t max_size = 0;     // In bytes, for all ranks; 0 for no limit but the disk's.
    uint64_t window_from = 0;  // In Unix nanoseconds.
    uint64_t window_to = UINT64_MAX;

    bool has_window() const { return window_from > 0 || window_to < UINT64_MAX; }
    bool uses_contexts() const { return takes_stacks != 0 || sample_rate != 0 || is_summary != 0; }
};

using SettingWords = std::array<uint64_t, sizeof(Settings) / sizeof(uint64_t)>;

}  // namespace waitscope::record
