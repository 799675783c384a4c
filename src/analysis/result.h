#pragma once

#include <string>
#include <vector>

#include "analysis/options.h"
#include "analysis/vocabulary.h"

namespace waitscope::analysis {

struct RunFacts {
    uint32_t ranks = 0;
    uint32_t threads = 0;
    uint32_t hosts = 0;
    uint64_t events = 0;
    double seconds = 0;  // From the first event to the last.
};

// Waiting that matters, and that has one explanation.
struct Finding {
    MetricId metric{};
    double seconds = 0;
    uint64_t instances = 0;
    CallPathId wait_path{};
    std::vector<uint32_t> waiting_ranks;  // Ascending; those with a notable share.
    std::vector<uint32_t> causing_ranks;
    std::string advice;
};

struct Result {
    Patterns patterns = Patterns::All;
    RunFacts run;
    profile::Profile profile;
    std::vector<Finding> findings;  // Largest first.
    std::vector<trace::Problem> problems;
};

}  // namespace waitscope::analysis
