#include "query/grouping.h"

#include <array>
#include <map>

#include "store/sort.h"

namespace waitscope::query {
namespace {

using Key = std::array<Value, most_grouping_columns>;

Key key_at(const Rows& rows, size_t row, std::span<const int> columns) {
    Key key;
    for (size_t index = 0; index < columns.size(); ++index) {
        key[index] = rows.at(row, columns[index]);
    }
    return key;
}

store::Column<size_t> sorted_rows(const Rows& rows, std::span<const int> columns,
                                  store::Store& store) {
    store::Column<size_t> order(store);
    for (size_t row = 0; row < rows.size(); ++row) {
        order.push_back(row);
    }
    store::sort(order, [&](size_t a, size_t b) {
        return key_at(rows, a, columns) < key_at(rows, b, columns);
    });
    return order;
}

}  // namespace

store::Column<size_t> rows_in_groups(const Rows& rows, std::span<const int> columns,
                                     store::Store& store) {
    constexpr size_t most_groups = size_t{1} << 14;
    std::map<Key, uint16_t> groups;
    std::vector<size_t> sizes;
    store::Column<uint16_t> group_of(store);
    for (size_t row = 0; row < rows.size(); ++row) {
        const auto [entry, is_new] =
            groups.try_emplace(key_at(rows, row, columns), static_cast<uint16_t>(sizes.size()));
        if (groups.size() > most_groups) {
            return sorted_rows(rows, columns, store);
        }
        sizes.resize(groups.size());
        ++sizes[entry->second];
        group_of.push_back(entry->second);
    }
    std::vector<size_t> next_place(sizes.size());
    size_t place = 0;
    for (const auto& [key, group] : groups) {
        next_place[group] = std::exchange(place, place + sizes[group]);
    }
    store::Column<size_t> order(store);
    order.grow_to(rows.size());
    for (size_t row = 0; row < rows.size(); ++row) {
        order[next_place[group_of[row]]++] = row;
    }
    return order;
}

}  // namespace waitscope::query
