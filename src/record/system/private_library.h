#pragma once

#include <dlfcn.h>
#include <link.h>

namespace waitscope::record {

// Python and plug-in hosts load libraries where only their own handles find them. Returns the
// handle of the first that has a symbol which is not the recorder's, or null.
inline void* find_private_library(const char* symbol) {
    for (const link_map* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
        void* handle = ::dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (handle == nullptr) {
            continue;
        }
        const void* found = ::dlsym(handle, symbol);
        if (found != nullptr && found != ::dlsym(RTLD_DEFAULT, symbol)) {
            return handle;
        }
        ::dlclose(handle);
    }
    return nullptr;
}

}  // namespace waitscope::record
