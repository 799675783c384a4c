#pragma once

#include <limits>
#include <vector>

#include "analysis/clocks/time_map.h"

namespace waitscope::analysis {

// At a time on one clock, how far another is ahead of it.
struct Sample {
    double time;
    double lead;
    double error;
};

struct Evidence {
    std::vector<Sample> at_most;  // From the first clock's messages to the second.
    std::vector<Sample> at_least;
    std::vector<Sample> just_under;  // The same, from receivers that had been waiting.
    std::vector<Sample> just_over;
    std::vector<Sample> about;  // From leaving collectives together.
};

struct PairFit {
    Line lead;
    double error =
        std::numeric_limits<double>::infinity();  // Infinite if bounded on one side only.
};

// `span` is the length of the run, and `latency` a message's usual one, both in ticks.
PairFit fit_pair(const Evidence& evidence, double span, double latency);

}  // namespace waitscope::analysis
