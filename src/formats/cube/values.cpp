#include "formats/cube/values.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "formats/cube/names.h"

namespace waitscope::formats::cube {
namespace {

template <class T>
T load(const char* bytes, bool is_swapped) {
    std::array<char, sizeof(T)> copy{};
    std::copy_n(bytes, sizeof(T), copy.begin());
    if (is_swapped) {
        std::reverse(copy.begin(), copy.end());
    }
    return std::bit_cast<T>(copy);
}

struct ValueType {
    std::string_view name;
    size_t size;
    double (*read)(const char* bytes, bool is_swapped);
};

template <class T, size_t Offset = 0, size_t Size = sizeof(T)>
constexpr ValueType type_named(std::string_view name) {
    return {name, Size, [](const char* bytes, bool is_swapped) {
                return static_cast<double>(load<T>(bytes + Offset, is_swapped));
            }};
}

// Of a TAU_ATOMIC, the sum. A UINT64 is read as signed, since a counter's difference may be.
constexpr ValueType value_types[] = {
    type_named<double>("DOUBLE"),    type_named<double>("FLOAT"),
    type_named<double>("MINDOUBLE"), type_named<double>("MAXDOUBLE"),
    type_named<int64_t>("UINT64"),   type_named<int64_t>("INT64"),
    type_named<int64_t>("INTEGER"),  type_named<uint32_t>("UINT32"),
    type_named<int32_t>("INT32"),    type_named<uint16_t>("UINT16"),
    type_named<int16_t>("INT16"),    type_named<uint8_t>("UINT8"),
    type_named<int8_t>("INT8"),      type_named<double, 20, 36>("TAU_ATOMIC")};

// An INCLUSIVE metric lists a node's children together, and then visits each. It is not
// breadth-first.
std::vector<uint32_t> enumeration(const Anchor& anchor, std::string_view type) {
    std::vector<uint32_t> order(anchor.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    if (type == "SIMPLE") {
        std::sort(order.begin(), order.end(),
                  [&](uint32_t a, uint32_t b) { return anchor.nodes[a].id < anchor.nodes[b].id; });
    } else if (type == "INCLUSIVE") {
        const auto key = [&](uint32_t node) {
            const uint32_t parent = anchor.nodes[node].parent;
            return parent == UINT32_MAX ? std::pair(node, false) : std::pair(parent, true);
        };
        std::stable_sort(order.begin(), order.end(),
                         [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    }
    return order;
}

class Rows {
public:
    Rows(const TarReader& tar, const TarReader::Member& index, const TarReader::Member& data,
         size_t nodes, size_t row_size)
        : tar_(tar), data_(data), row_size_(row_size), is_packed_(tar.read(data, 0, 1) == "Z") {
        constexpr char dense = 3;
        const std::string bytes = tar.read(index, 0, std::max<uint64_t>(index.size, 18));
        is_swapped = load<uint32_t>(&bytes[11], false) != 1;
        if (!bytes.starts_with("CUBEX.INDEX") || (bytes[17] != dense && bytes[17] != 1)) {
            tar.fail("is corrupt: an index is neither sparse nor dense");
        }
        if (bytes[17] == dense) {
            positions.resize(nodes);
            std::iota(positions.begin(), positions.end(), 0);
            return;
        }
        const uint64_t count = load<uint32_t>(tar.read(index, 18, 4).data(), is_swapped);
        const std::string list = tar.read(index, 22, 4 * count);
        for (size_t row = 0; row < count; ++row) {
            if (positions.emplace_back(load<uint32_t>(&list[4 * row], is_swapped)) >= nodes) {
                tar.fail("is corrupt: an index has a row that is not in the call tree");
            }
        }
    }

    std::string read(size_t row) const {
        constexpr size_t plain_start = 10;
        constexpr size_t table_start = 19;
        if (!is_packed_) {
            return tar_.read(data_, plain_start + row * row_size_, row_size_);
        }
        const auto number_at = [&](uint64_t offset) {
            return load<uint64_t>(tar_.read(data_, offset, 8).data(), is_swapped);
        };
        const uint64_t entry = table_start + 24 * row;
        const std::string packed =
            tar_.read(data_, table_start + 24 * number_at(table_start - 8) + number_at(entry + 8),
                      number_at(entry + 16));
        std::string values(row_size_, '\0');
        uLongf size = values.size();
        if (!packed.empty() &&
            uncompress(reinterpret_cast<Bytef*>(values.data()), &size,
                       reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK) {
            tar_.fail("is corrupt: a row cannot be unpacked");
        }
        return values;
    }

    std::vector<uint32_t> positions;
    bool is_swapped = false;

private:
    const TarReader& tar_;
    const TarReader::Member& data_;
    size_t row_size_;
    bool is_packed_;
};

// A negative time stays, since another tool's difference of two runs does not say that it is one.
double checked_time(double seconds, const StoredMetric& metric, bool is_difference,
                    trace::Problems& problems) {
    constexpr double ten_years = 3e8;
    constexpr double rounding = 1e-6;
    const bool is_unset_extreme =
        fold_of(metric) != profile::Fold::Sum && std::abs(seconds) >= 1e300;
    const bool is_absurd = !(std::abs(seconds) < ten_years) && !is_unset_extreme;
    if (is_absurd || (seconds < -rounding && !is_difference && !is_unset_extreme)) {
        problems.note(trace::ProblemKind::ImpossibleTime, [&] {
            return fmt::format("{:g} s of {}, {}", seconds, metric.name,
                               is_absurd ? "taken as 0" : "kept, as in a difference");
        });
    }
    return is_absurd ? 0 : seconds;
}

}  // namespace

profile::Fold fold_of(const StoredMetric& metric) {
    if (metric.value_type == "MINDOUBLE") {
        return profile::Fold::Least;
    }
    return metric.value_type == "MAXDOUBLE" ? profile::Fold::Greatest : profile::Fold::Sum;
}

std::optional<std::vector<profile::Cell>> read_values(const TarReader& tar, const Anchor& anchor,
                                                      const StoredMetric& metric,
                                                      trace::Problems& problems) {
    const TarReader::Member* index = tar.find(metric.id + ".index");
    const TarReader::Member* data = tar.find(metric.id + ".data");
    const auto* type =
        std::find_if(std::begin(value_types), std::end(value_types),
                     [&](const ValueType& each) { return each.name == metric.value_type; });
    if (type == std::end(value_types)) {
        return std::nullopt;
    }
    std::vector<profile::Cell> cells;
    if (index == nullptr && data == nullptr) {
        return cells;
    }
    if (index == nullptr || data == nullptr) {
        tar.fail("is corrupt: it has only one of the two files of its metric " + metric.name);
    }
    const std::vector<uint32_t> order = enumeration(anchor, metric.type);
    const Rows rows(tar, *index, *data, order.size(), type->size * anchor.columns.size());
    const auto add = [&](uint32_t node, size_t column, double value) {
        // Cube marks a minimum that never was with the largest number.
        if (node != UINT32_MAX && anchor.nodes[node].path != none<profile::CallPathId> &&
            value != 0 && std::abs(value) < 1e300) {
            cells.push_back({anchor.nodes[node].path, anchor.columns[column], value});
        }
    };
    const bool is_time = metric.unit == "sec" || metric.unit == "s";
    const bool is_difference = anchor.attributes.contains(key::difference) &&
                               anchor.attributes.at(key::difference) == "true";
    for (size_t row = 0; row < rows.positions.size(); ++row) {
        const std::string bytes = rows.read(row);
        const uint32_t node = order[rows.positions[row]];
        for (size_t column = 0; column < anchor.columns.size(); ++column) {
            const double stored = type->read(&bytes[column * type->size], rows.is_swapped);
            const double value =
                is_time ? checked_time(stored, metric, is_difference, problems) : stored;
            add(node, column, value);
            add(metric.type == "INCLUSIVE" ? anchor.nodes[node].parent : UINT32_MAX, column,
                -value);
        }
    }
    return profile::combined(std::move(cells), fold_of(metric));
}

}  // namespace waitscope::formats::cube
