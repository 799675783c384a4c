#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "trace/events.h"

namespace waitscope::codec {
namespace detail {

struct AnyField {
    template <class T>
    operator T() const;
};

template <class Record, class... Fields>
constexpr size_t field_count() {
    if constexpr (requires { Record{Fields{}..., AnyField{}}; }) {
        return field_count<Record, Fields..., AnyField>();
    } else {
        return sizeof...(Fields);
    }
}

}  // namespace detail

// References to a record's fields, in order.
template <class Record>
constexpr auto fields_of([[maybe_unused]] Record& record) {
    constexpr size_t count = detail::field_count<std::remove_const_t<Record>>();
    if constexpr (count == 0) {
        return std::tie();
    } else if constexpr (count == 1) {
        auto& [a] = record;
        return std::tie(a);
    } else if constexpr (count == 2) {
        auto& [a, b] = record;
        return std::tie(a, b);
    } else if constexpr (count == 3) {
        auto& [a, b, c] = record;
        return std::tie(a, b, c);
    } else if constexpr (count == 4) {
        auto& [a, b, c, d] = record;
        return std::tie(a, b, c, d);
    } else if constexpr (count == 5) {
        auto& [a, b, c, d, e] = record;
        return std::tie(a, b, c, d, e);
    } else {
        auto& [a, b, c, d, e, f] = record;
        return std::tie(a, b, c, d, e, f);
    }
}

template <class Record, class Visit>
[[gnu::always_inline]] inline void for_each_field(Record& record, Visit&& visit) {
    // Unlike std::apply, this is always inlined.
    const auto fields = fields_of(record);
    [&]<size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
        (visit(std::get<Index>(fields)), ...);
    }
    (std::make_index_sequence<std::tuple_size_v<decltype(fields)>>());
}

// The unsigned integer that carries a field of type T.
template <class T>
using Carrier = std::make_unsigned_t<T>;

// How an attribute of some type is stored.
enum class ValueWidth { Byte, Full16, Full32, Full64, Compressed32, Compressed64 };

constexpr ValueWidth width_of(trace::ValueType type) {
    using trace::ValueType;
    switch (type) {
    case ValueType::Uint8:
    case ValueType::Int8:
        return ValueWidth::Byte;
    case ValueType::Uint16:
    case ValueType::Int16:
        return ValueWidth::Full16;
    case ValueType::Float:
        return ValueWidth::Full32;
    case ValueType::Double:
        return ValueWidth::Full64;
    case ValueType::None:
    case ValueType::Uint64:
    case ValueType::Int64:
    case ValueType::Location:
        return ValueWidth::Compressed64;
    default:
        return type <= ValueType::LocationGroup ? ValueWidth::Compressed32
                                                : ValueWidth::Compressed64;
    }
}

}  // namespace waitscope::codec
