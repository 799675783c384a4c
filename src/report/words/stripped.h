#pragma once

#include <string>

#include "analysis/result.h"

namespace waitscope::report {

// Which of the files that the findings name lack symbols, and what to do. Empty if none does.
std::string note_on_stripped_files(const analysis::Result& result);

}  // namespace waitscope::report
