#include "query/index.h"

#include "store/sort.h"

namespace waitscope::query {

double key_of(const Value& value) {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        return static_cast<double>(std::hash<std::string_view>()(*text) >> 12);
    }
    if (const auto* whole = std::get_if<int64_t>(&value)) {
        return static_cast<double>(*whole);
    }
    const auto* real = std::get_if<double>(&value);
    return real != nullptr && !std::isnan(*real) ? *real : -std::numeric_limits<double>::infinity();
}

Index::Index(const Rows& rows, const IndexColumns& columns, store::Store& store)
    : columns_(columns), entries_(store) {
    const auto key = [&](size_t row, int column) {
        return column < 0 ? 0 : key_of(rows.at(row, column));
    };
    for (size_t row = 0; row < rows.size(); ++row) {
        entries_.push_back(
            {{key(row, columns.keys[0]), key(row, columns.keys[1]), key(row, columns.sorted)},
             row});
    }
    store::sort(entries_, [](const Entry& a, const Entry& b) { return a.order < b.order; });
    if (columns.reaching < 0) {
        return;
    }
    reaches_.emplace_back(store);
    for (const Entry& entry : entries_) {
        reaches_.back().push_back(key(entry.row, columns.reaching));
    }
    while (reaches_.back().size() > fan_out) {
        const store::Column<double>& below = reaches_.back();
        store::Column<double> level(store);
        for (size_t first = 0; first < below.size(); first += fan_out) {
            level.push_back(*std::max_element(
                below.cursor(first), below.cursor(std::min(first + fan_out, below.size()))));
        }
        reaches_.push_back(std::move(level));
    }
}

std::pair<size_t, size_t> Index::find(const Probe& probe) const {
    const std::array lowest{probe.keys[0], probe.keys[1], probe.from};
    const std::array highest{probe.keys[0], probe.keys[1], probe.to};
    const auto first = std::partition_point(
        entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.order < lowest; });
    const auto last = std::partition_point(
        first, entries_.end(), [&](const Entry& entry) { return entry.order <= highest; });
    return {first.index(), last.index()};
}

// Each step passes over the largest block that begins at the position and has nothing.
size_t Index::skip_to_reach(size_t position, size_t end, double reach) const {
    while (!reaches_.empty() && position < end && reaches_.front()[position] < reach) {
        size_t size = 1;
        for (size_t level = 1; level < reaches_.size() && position % (size * fan_out) == 0 &&
                               reaches_[level][position / (size * fan_out)] < reach;
             ++level) {
            size *= fan_out;
        }
        position += size;
    }
    return position;
}

}  // namespace waitscope::query
