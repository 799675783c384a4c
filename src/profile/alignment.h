#pragma once

#include "profile/profile.h"

namespace waitscope::profile {

// Gives all the profiles the same metrics, call paths and locations: the union of theirs.
//
// Metrics match by name, locations by rank, kind and order, and call paths as in PathUnion.
void align_profiles(std::vector<Profile>& profiles);

}  // namespace waitscope::profile
