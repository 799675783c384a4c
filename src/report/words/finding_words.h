#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// A finding in words. Those that do not apply are empty.
struct FindingWords {
    struct Part {
        std::string time;
        std::string name;
    };

    std::string headline;
    std::string waits_in;
    std::string pattern;
    std::string when;
    std::string because;
    std::vector<Part> parts;  // Its contributions, if it has several.
    std::string advice;
    std::string gain;
};

FindingWords words_for(const analysis::Result& result, const analysis::Finding& finding);

// The findings' indices. They go by size, but a serious lack of cores comes first, since it
// distorts all the others.
std::vector<size_t> order_of_reading(const analysis::Result& result);

}  // namespace waitscope::report
