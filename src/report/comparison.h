#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// Answers "did my change help?". The results' profiles must be aligned.
std::string comparison(const analysis::Result& before, const analysis::Result& after,
                       bool coloured);

}  // namespace waitscope::report
