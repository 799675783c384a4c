// libfmt.so needs a new C++ library, which the program that loads the module may not have. So the
// module compiles the one function that it would take from there, and the linker drops the library.

#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace waitscope::filter {

using Format = std::string(fmt::string_view, fmt::format_args);
[[gnu::used]] Format* const own_format = &fmt::vformat;

}  // namespace waitscope::filter
