#pragma once

#include "query/table.h"

// How the tables are declared: rows of plain data, and a function for each column.
namespace waitscope::query {

// An id that is `none` is NULL.
template <TypedId Id>
Value value_of(Id id) {
    return id == none<Id> ? Value() : Value(static_cast<int64_t>(raw(id)));
}

template <std::integral Integer>
Value value_of(Integer number) {
    return static_cast<int64_t>(number);
}

inline Value value_of(double number) {
    return number;
}

inline Value value_of(std::string_view text) {
    return text;
}

template <class T>
Value value_of(const std::optional<T>& value) {
    return value ? value_of(*value) : Value();
}

// `Data` is made from a Source when the table is first read. It has size() and operator[].
template <class Data>
class TableBuilder {
public:
    using Row = std::remove_cvref_t<decltype(std::declval<const Data&>()[0])>;
    using Getter = Value (*)(const Data&, size_t);

    TableBuilder(const char* name, const char* meaning, Needs needs)
        : spec_{name, meaning, needs, {}, {}} {}

    TableBuilder& id() {
        spec_.columns.push_back({"id", Type::Integer, "The number of the row, from 0"});
        getters_.push_back([](const Data& /*data*/, size_t row) { return value_of(row); });
        return *this;
    }

    // get(data, row) must capture nothing.
    template <class Get>
    TableBuilder& column(const char* name, const char* meaning, Get /*get*/) {
        using Result = std::invoke_result_t<Get, const Data&, const Row&>;
        spec_.columns.push_back({name, type_of<std::remove_cvref_t<Result>>(), meaning});
        getters_.push_back(
            [](const Data& data, size_t row) { return value_of(Get()(data, data[row])); });
        return *this;
    }

    TableSpec done() {
        spec_.make_rows = [getters = getters_](const Source& source) -> std::unique_ptr<Rows> {
            return std::make_unique<Filled>(source, getters);
        };
        return spec_;
    }

private:
    template <class T>
    static constexpr Type type_of() {
        if constexpr (requires(T optional) { optional.has_value(); }) {
            return type_of<typename T::value_type>();
        } else if constexpr (std::is_same_v<T, std::string_view>) {
            return Type::Text;
        } else {
            return std::is_floating_point_v<T> ? Type::Real : Type::Integer;
        }
    }

    class Filled final : public Rows {
    public:
        Filled(const Source& source, std::vector<Getter> getters)
            : data_(source), getters_(std::move(getters)) {}

        size_t size() const override { return data_.size(); }
        Value at(size_t row, size_t column) const override { return getters_[column](data_, row); }

    private:
        Data data_;
        std::vector<Getter> getters_;
    };

    TableSpec spec_;
    std::vector<Getter> getters_;
};

// The base of a table's data.
template <class Row>
struct RowsOf {
    explicit RowsOf(const Source& from) : source(from), rows(from.store()) {}

    size_t size() const { return rows.size(); }
    const Row& operator[](size_t index) const { return rows[index]; }

    const Source& source;
    store::Column<Row> rows;
};

// The groups of tables, each from a file of its own.
std::vector<TableSpec> profile_tables();
std::vector<TableSpec> event_tables();
std::vector<TableSpec> wait_tables();

}  // namespace waitscope::query

// A column's function, in which `data` and `row` are given.
#define WAITSCOPE_GET(expression) \
    []([[maybe_unused]] const auto& data, [[maybe_unused]] const auto& row) { return expression; }
