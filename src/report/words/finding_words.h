#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// A finding in words. Those that do not apply are empty.
struct FindingWords {
    // Contributions that go by one name.
    struct Part {
        std::string name;
        double seconds = 0;
        std::vector<size_t> contributions{};  // Their indices in the finding.
    };

    // A replay that `gain` speaks of.
    struct Replay {
        std::string change;
        double gain;
    };

    std::string headline;
    std::string waits_in;
    std::string pattern;
    std::string when;
    std::string because;
    std::vector<Part> parts;
    bool are_parts_named = false;  // `because` names the only one that matters.
    std::string advice;
    std::string gain;
    std::vector<Replay> replays;
};

FindingWords words_for(const analysis::Result& result, const analysis::Finding& finding);

// The findings' indices. They go by size, but a serious lack of cores comes first, since it
// distorts all the others.
std::vector<size_t> order_of_reading(const analysis::Result& result);

}  // namespace waitscope::report
