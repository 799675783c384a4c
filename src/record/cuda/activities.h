#pragma once

#include <cupti_activity.h>

namespace waitscope::record::cuda {

// The kinds that log_activity knows. The plain KERNEL kind would make kernels run one at a time.
inline constexpr CUpti_ActivityKind activity_kinds[] = {
    CUPTI_ACTIVITY_KIND_DEVICE,    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET,    CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
    CUPTI_ACTIVITY_KIND_CUDA_EVENT};

// Puts one of CUPTI's records into the device log. It calls nothing of CUPTI.
void log_activity(const CUpti_Activity& activity);

}  // namespace waitscope::record::cuda
