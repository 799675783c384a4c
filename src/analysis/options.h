#pragma once

#include <cstdint>
#include <functional>

namespace waitscope::analysis {

enum class Patterns : uint8_t { All, Scalasca };
enum class ClockCorrection : uint8_t { Auto, Off };

// The progress of an analysis that has read all events, and of one that has only its result to
// build.
inline constexpr double progress_after_reading = 0.6;
inline constexpr double progress_after_causes = 0.95;

struct Options {
    Patterns patterns = Patterns::All;
    ClockCorrection clock_correction = ClockCorrection::Auto;
    uint32_t threads = 0;        // 0: one for each core.
    bool keeps_details = false;  // Only with one partition.
    // Told what fraction of the work is done. Any thread may call it.
    std::function<void(double)> progress{};
};

}  // namespace waitscope::analysis
