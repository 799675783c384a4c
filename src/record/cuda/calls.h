#pragma once

#include <cupti_callbacks.h>

namespace waitscope::record::cuda {

// Records the start or the end of a runtime or driver call. It calls nothing of CUPTI.
void record_call(const CUpti_CallbackData& call);

}  // namespace waitscope::record::cuda
