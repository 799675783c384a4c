#pragma once

#include "report/words/finding_words.h"

namespace waitscope::report {

// It has a headline, and may have `waits_in`, `because` and `advice`.
FindingWords words_for(const analysis::Result& result, const analysis::UserPattern& pattern);

}  // namespace waitscope::report
