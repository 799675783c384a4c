#pragma once

#include <algorithm>

#include "otf2/raw_definitions.h"

namespace waitscope::otf2 {

// rocprofv3 and `rocpd convert` are known by the names of their streams. Their root nodes have the
// program as the name and the host as the class.
inline bool is_from_amd_tools(const RawDefinitions& file) {
    return std::any_of(file.locations.begin(), file.locations.end(), [&](const RawLocation& each) {
        const auto name = file.strings.find(each.name);
        const auto has = [&](std::string_view part) {
            return name->second.find(part) != std::string::npos;
        };
        return each.type == LocationType::AcceleratorStream && name != file.strings.end() &&
               name->second.starts_with("Thread ") &&
               (has(", Compute on ") || has(", Copy to ") || has(", Memory Operation"));
    });
}

}  // namespace waitscope::otf2
