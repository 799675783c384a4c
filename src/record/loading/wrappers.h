#pragma once

#include <string_view>

#include "record/system/loader.h"

namespace waitscope::record {

// The recorder's function of this name, if that stands in for another library's. Programs test
// whether a function exists by looking for it, so a wrapper must not be found where the function
// that it wraps is missing.
inline void* wrapper_named(const char* name) {
    void* own = own_definition(name);
    if (own == nullptr) {
        return nullptr;
    }
    for (const std::string_view hook :
         {"waitscope_", "ompt_start_tool", "InitializeInjection", "__gmon_start__"}) {
        if (std::string_view(name).starts_with(hook)) {
            return nullptr;
        }
    }
    return own;
}

}  // namespace waitscope::record
