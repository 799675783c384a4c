#pragma once

#include <otf2/otf2.h>

#include <string>
#include <string_view>

#include "base/file.h"

namespace waitscope::otf2 {

// Keeps libotf2 from printing its errors, which come as a stack of source lines.
void silence_library();

// Throws "cannot <action> <path>: <libotf2's reason>" unless `status` is success.
void check(OTF2_ErrorCode status, std::string_view action, const Path& path);

}  // namespace waitscope::otf2
