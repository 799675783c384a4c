#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// A finding in words. Those that do not apply are empty.
struct FindingWords {
    std::string headline;
    std::string waits_in;
    std::string pattern;
    std::string because;
    std::string advice;
    std::string gain;
};

FindingWords words_for(const analysis::Result& result, const analysis::Finding& finding);

}  // namespace waitscope::report
