#pragma once

#include <string>
#include <string_view>

namespace waitscope::symbols {

// A symbol without what compilers add to their copies and parts of a function, like ".isra.0".
std::string_view without_clone_suffix(std::string_view symbol);

// The name that the programmer gave: of C++, or of a Fortran module's procedure. `file` is its
// source file, if that is known.
std::string demangle(std::string_view symbol, std::string_view file);

}  // namespace waitscope::symbols
