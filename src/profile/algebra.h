#pragma once

#include <span>

#include "profile/profile.h"

// Cube's algebra. The first three take profiles that are aligned, and count a place that one lacks
// as 0.
namespace waitscope::profile {

// It holds only the metrics that both hold.
Profile difference(const Profile& minuend, const Profile& subtrahend);
// Of each metric, among the profiles that hold it. A least or greatest value is averaged among
// those that have one at that place.
Profile mean(std::span<const Profile> profiles);
// Each metric, with the summands that make it up, comes from the last profile that holds it.
Profile merge(std::span<const Profile> profiles);

// With `roots`, only what lies under a region of such a name is kept. What lies under one of
// `pruned` is charged to its caller, as if it had been inlined.
Profile cut(const Profile& profile, std::span<const std::string> roots,
            std::span<const std::string> pruned);

}  // namespace waitscope::profile
