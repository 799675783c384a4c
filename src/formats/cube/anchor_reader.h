#pragma once

#include "formats/cube/tar.h"
#include "profile/profile.h"

namespace waitscope::formats::cube {

struct StoredMetric {
    std::string id;
    std::string name;
    std::string explanation;
    std::string unit;
    std::string value_type;
    std::string type;    // EXCLUSIVE, INCLUSIVE, SIMPLE or one of the derived.
    std::string parent;  // Its name.
};

struct CallNode {
    uint32_t parent;  // UINT32_MAX for a root.
    int64_t id;
    profile::CallPathId path;  // Several nodes may be one path, and an added root is none.
};

struct Anchor {
    std::map<std::string, std::string> attributes;
    std::vector<StoredMetric> metrics;  // Parents first.
    std::vector<CallNode> nodes;        // In preorder.
    std::vector<trace::LocationId> columns;
};

// Also gives the profile its regions, call paths, locations and devices.
Anchor read_anchor(const TarReader& tar, profile::Profile& profile);

}  // namespace waitscope::formats::cube
