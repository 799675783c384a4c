#pragma once

#include <string>

#include "base/file.h"

// What waitscope finds around itself.
namespace waitscope::launch {

// Empty if it is not set.
std::string variable(const char* name);

// Beside the program's own folder, wherever that has been moved.
Path module_folder();

// Throws an Error if this installation has no recorder.
Path find_recorder();

}  // namespace waitscope::launch
