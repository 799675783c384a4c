#pragma once

#include <string>
#include <vector>

#include "base/file.h"

// What waitscope finds around itself.
namespace waitscope::launch {

// Empty if it is not set.
std::string variable(const char* name);

// Those of LD_LIBRARY_PATH.
std::vector<Path> library_folders();

// Beside the program's own folder, wherever that has been moved.
Path module_folder();

// Of the patterns that come with waitscope.
Path pattern_folder();

inline constexpr const char* http_module_name = "libwaitscope-http.so";

// Loads a module for good. Throws an Error if it or its function is not there.
void* function_of_module(const Path& module, const char* name);

// Throws an Error if this installation has no recorder.
Path find_recorder();

}  // namespace waitscope::launch
