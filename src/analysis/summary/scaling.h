#pragma once

#include "analysis/result.h"

// How a program's run time changes with its size. Times are in seconds.
namespace waitscope::analysis {

enum class Scaling : uint8_t {
    Strong,  // The problem stays the same.
    Weak,    // It grows with the threads.
};

// The runs with the same numbers of ranks and threads. Each figure is their median.
struct RunSize {
    uint32_t ranks;
    uint32_t threads;  // Of all ranks.
    uint32_t repeats;
    double seconds;
    double least_seconds;
    double most_seconds;
    double ideal_seconds;
    double speedup;  // Against the smallest size.
    double ideal_speedup;
    double efficiency;
    Factors factors;
    double computational_scalability;
};

// A call path whose time on the critical path does not shrink as it should.
struct ScalingLimit {
    CallPathId path;
    double lost_seconds;          // At the largest size.
    std::vector<double> seconds;  // At each size.
};

struct ScalingStudy {
    Scaling scaling;
    std::vector<RunSize> sizes;        // The smallest first.
    std::vector<ScalingLimit> limits;  // The worst first.
    profile::Profile paths;            // It has no values.
    // If some run has none, each call path's time on its slowest location stands in.
    bool has_critical_path;
};

// Throws a WrongCall unless there are several sizes.
ScalingStudy study_scaling(std::vector<Result> runs, Scaling scaling);

}  // namespace waitscope::analysis
