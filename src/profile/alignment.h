#pragma once

#include "profile/profile.h"

namespace waitscope::profile {

// Gives all the profiles the same metrics, call paths and locations: the union of theirs.
//
// Metrics match by name, and locations by rank, kind and order. Regions match by name. Line
// numbers, also those in names, only tell apart regions of one name, since they move from build to
// build.
void align_profiles(std::vector<Profile>& profiles);

}  // namespace waitscope::profile
