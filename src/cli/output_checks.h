#pragma once

#include <span>
#include <string>

#include "base/file.h"

namespace waitscope::cli {

// The same for all names of a file, whether it exists or not.
Path true_path(const Path& path);

// Throws a WrongCall if writing `output` would replace one of the inputs, or a part of one.
void require_spared(std::span<const std::string> inputs, const std::string& output);

}  // namespace waitscope::cli
