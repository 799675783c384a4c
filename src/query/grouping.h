#pragma once

#include <span>

#include "query/table.h"

namespace waitscope::query {

inline constexpr size_t most_grouping_columns = 3;

// The numbers of the rows, in the order of their values in these columns. Most groupings have few
// groups, and this then takes two passes where SQLite would sort all rows.
store::Column<size_t> rows_in_groups(const Rows& rows, std::span<const int> columns,
                                     store::Store& store);

}  // namespace waitscope::query
