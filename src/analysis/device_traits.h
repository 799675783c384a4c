#pragma once

#include "analysis/region_traits.h"

namespace waitscope::analysis {

// For a region on a thread. Plain traits unless it is a call to a device's runtime.
RegionTraits device_call_traits(const trace::Region& region);

// For a region on a stream, outside all work. `as_on_a_thread` is what traits_of makes of it.
RegionTraits stream_traits(const trace::Region& region, const RegionTraits& as_on_a_thread);

}  // namespace waitscope::analysis
