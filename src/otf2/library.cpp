#include "otf2/library.h"

#include <fmt/core.h>

#include <cstdarg>
#include <mutex>

#include "base/error.h"

namespace waitscope::otf2 {
namespace {

OTF2_ErrorCode pass_on(void* /*data*/, const char* /*file*/, uint64_t /*line*/,
                       const char* /*function*/, OTF2_ErrorCode code, const char* /*format*/,
                       va_list /*arguments*/) {
    return code;
}

}  // namespace

void silence_library() {
    static std::once_flag once;
    std::call_once(once, [] { OTF2_Error_RegisterCallback(pass_on, nullptr); });
}

void check(OTF2_ErrorCode status, std::string_view action, const Path& path) {
    if (status != OTF2_SUCCESS) {
        throw Error(fmt::format("cannot {} {}: {}", action, path.string(),
                                OTF2_Error_GetDescription(status)));
    }
}

}  // namespace waitscope::otf2
