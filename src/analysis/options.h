#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "store/store.h"

namespace waitscope::analysis {

enum class Patterns : uint8_t { All, Scalasca };
enum class ClockCorrection : uint8_t { Auto, Off };

// The progress of an analysis that has read all events.
inline constexpr double progress_after_reading = 0.6;

// In seconds from the trace's start.
struct Window {
    double from;
    double to;
};

struct Options {
    Patterns patterns = Patterns::All;
    ClockCorrection clock_correction = ClockCorrection::Auto;
    uint32_t threads = 0;         // 0: one for each core.
    bool keeps_timeline = false;  // The single calls too, and the details of each finding.
    bool makes_findings = true;   // With their replays, and the steps.
    std::optional<Window> window{};
    store::Budget budget{};
    // Told what fraction of the work is done. Any thread may call it.
    std::function<void(double)> progress{};
};

}  // namespace waitscope::analysis
