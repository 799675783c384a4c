#pragma once

#include <cupti_callbacks.h>

namespace waitscope::record::cuda {

// Records the start or the end of a runtime or driver call. It calls nothing of CUPTI.
void record_call(const CUpti_CallbackData& call);

// Of a recent call, by its correlation id. The work of one that was made in a pause is left out.
bool is_query(uint32_t id);
bool was_paused(uint32_t id);

}  // namespace waitscope::record::cuda
