#pragma once

#include <cstdint>

// Arrow often needs a newer C++ library than waitscope has loaded, so a program of its own writes
// each file. Both are of one build. It is called with the file and then, for each column, a letter
// for its type and its name, as in `ilocation`.
//
// Its standard input has batches. Each is a uint64_t count of rows and then, for each column in
// turn, that many cells. A cell is a byte that is 0 for NULL, and else is followed by an int64_t, a
// double, or a uint32_t length and UTF-8. A count of 0 ends them.
namespace waitscope::query::parquet {

inline constexpr char integer = 'i';
inline constexpr char real = 'r';
inline constexpr char text = 't';

inline constexpr uint64_t rows_per_batch = uint64_t{1} << 16;

}  // namespace waitscope::query::parquet
