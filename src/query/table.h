#pragma once

#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "query/source.h"

namespace waitscope::query {

// Text lives as long as the table's rows.
using Value = std::variant<std::monostate, int64_t, double, std::string_view>;

enum class Type : uint8_t { Integer, Real, Text };

const char* sql_name_of(Type type);

struct ColumnSpec {
    const char* name;
    Type type;
    const char* meaning;
};

class Rows {
public:
    virtual ~Rows() = default;

    virtual size_t size() const = 0;
    virtual Value at(size_t row, size_t column) const = 0;
};

// What an input must have to fill a table.
enum class Needs : uint8_t { Profile, Events, Timeline };

// If its first column is named `id`, that is the number of the row.
struct TableSpec {
    const char* name;
    const char* meaning;
    Needs needs;
    std::vector<ColumnSpec> columns;
    std::function<std::unique_ptr<Rows>(const Source&)> make_rows;

    bool has_id() const { return std::string_view(columns.front().name) == "id"; }
    bool can_be_filled_by(const Source& source) const {
        return needs == Needs::Profile || source.has_events();
    }
};

const std::vector<TableSpec>& schema();

// As tables in Markdown.
std::string describe_schema();

}  // namespace waitscope::query
