#pragma once

// The minor versions of CPython 3 whose frames the recorder reads, if they are built with the GIL.
namespace waitscope::record {

inline constexpr int oldest_python = 9;
inline constexpr int newest_python = 14;

}  // namespace waitscope::record
