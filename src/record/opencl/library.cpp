#include "record/opencl/library.h"

#include "record/core/thread.h"
#include "record/system/private_library.h"

namespace waitscope::record::opencl {

void* library_function(const char* name) {
    static constinit std::atomic<void*> private_library = nullptr;
    const Busy busy;
    const Unnoticed unnoticed;
    void* found = ::dlsym(RTLD_NEXT, name);
    if (found == nullptr && private_library == nullptr) {
        private_library = find_private_library("clGetPlatformIDs");
    }
    if (found == nullptr && private_library != nullptr) {
        found = ::dlsym(private_library, name);
    }
    ::dlerror();
    return found;
}

}  // namespace waitscope::record::opencl
