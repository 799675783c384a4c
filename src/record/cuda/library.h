#pragma once

#include "record/system/system.h"

namespace waitscope::record::cuda {

// The handle of a CUPTI that fits the driver; or null, with the reason in `why_not`.
void* open_cupti(Text& why_not);

}  // namespace waitscope::record::cuda
