#pragma once

#include <array>
#include <cmath>

#include "query/table.h"

namespace waitscope::query {

// The columns by which rows are looked up. Each is a column's number, or -1.
struct IndexColumns {
    std::array<int, 2> keys{-1, -1};  // They must equal a value.
    int sorted = -1;                  // It must lie in a range.
    int reaching = -1;                // It must be at least a value, as the end of an interval.

    bool operator==(const IndexColumns&) const = default;
};

// All bounds are inclusive.
struct Probe {
    std::array<double, 2> keys{};
    double from = -std::numeric_limits<double>::infinity();
    double to = std::numeric_limits<double>::infinity();
    double reach = -std::numeric_limits<double>::infinity();
};

// Equal values have equal keys, and numbers keep their order. It is not the other way round, so
// whoever asks must test each row.
double key_of(const Value& value);

class Index {
public:
    Index(const Rows& rows, const IndexColumns& columns, store::Store& store);

    const IndexColumns& columns() const { return columns_; }

    // The positions that may fit, from the first to the one after the last.
    std::pair<size_t, size_t> find(const Probe& probe) const;
    // The first from `position` on that has the reach, or else one beyond `end`.
    size_t skip_to_reach(size_t position, size_t end, double reach) const;
    size_t row_at(size_t position) const { return entries_[position].row; }

private:
    struct Entry {
        std::array<double, 3> order;
        size_t row;
    };

    static constexpr size_t fan_out = 16;

    IndexColumns columns_;
    store::Column<Entry> entries_;
    // The first level has each entry's reach, and each further one the greatest of `fan_out` below.
    std::vector<store::Column<double>> reaches_;
};

}  // namespace waitscope::query
