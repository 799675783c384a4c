#pragma once

#include <cstddef>

namespace waitscope::formats {

// What each table of an import may hold in memory. It is small, so that imports fit into any usual
// --memory-limit.
inline constexpr size_t import_buffer = size_t{8} << 20;

}  // namespace waitscope::formats
