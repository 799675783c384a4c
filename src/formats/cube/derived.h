#pragma once

#include "profile/profile.h"

namespace waitscope::formats::cube {

// Score-P and Scalasca leave some metrics to Cube's remapper, or to formulas in CubePL. This works
// out those that the profile lacks and that follow from what it holds.
void derive_metrics(profile::Profile& profile);

}  // namespace waitscope::formats::cube
