#include "record/opencl/library.h"

#include "record/system/loader.h"

namespace waitscope::record::opencl {

void* library_function(const char* name) {
    void* function = runtime_definition(name);
    if (function != nullptr) {
        keep_loaded(function);
    }
    return function;
}

}  // namespace waitscope::record::opencl
