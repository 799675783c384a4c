#pragma once

#include <algorithm>
#include <vector>

#include "analysis/partition.h"
#include "store/sort.h"

namespace waitscope::analysis {

// A value for each of a partition's locations. Threads may work on different locations at once.
template <class T>
class ByLocation {
public:
    explicit ByLocation(const Partition& partition) : locations_(partition.locations()) {
        values_.reserve(locations_.size());
        while (values_.size() < locations_.size()) {
            if constexpr (!std::is_default_constructible_v<T>) {
                values_.emplace_back(partition.store());
            } else {
                values_.emplace_back();
            }
        }
    }

    [[gnu::always_inline]] T& operator[](LocationId location) {
        return values_[locations_.offset(location)];
    }
    [[gnu::always_inline]] const T& operator[](LocationId location) const {
        return values_[locations_.offset(location)];
    }

    auto begin() const { return values_.begin(); }
    auto end() const { return values_.end(); }

private:
    IdRange<LocationId> locations_;
    std::vector<T> values_;
};

// A table has a column of rows for each location. Where a later pass learns more of those rows, it
// makes another table with as many, so rows refer to each other by location and index.
template <class Row>
using Table = ByLocation<Column<Row>>;

template <class Row>
bool has_rows(const Table<Row>& table) {
    return std::any_of(table.begin(), table.end(),
                       [](const Column<Row>& rows) { return !rows.empty(); });
}

// All partitions call this together.
template <class Row>
bool has_rows_anywhere(const Partition& partition, const Table<Row>& table) {
    return partition.exchange().sum(has_rows(table) ? 1 : 0) > 0;
}

// What is wrong with the trace. Passes only add to it.
using ProblemTable = ByLocation<trace::Problems>;

// The rows of all of a process's locations, in order of `less`, and else of location.
template <class Row, class Less>
Column<Row> rows_of_process(const Partition& partition, const Table<Row>& table, ProcessId process,
                            Less less) {
    Column<Row> rows(partition.store());
    for (const LocationId location : partition.locations_of(process)) {
        rows.append(table[location]);
    }
    store::sort(rows, less);
    return rows;
}

}  // namespace waitscope::analysis
