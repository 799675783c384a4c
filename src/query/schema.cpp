#include <fmt/core.h>

#include "query/row_table.h"

namespace waitscope::query {

const char* sql_name_of(Type type) {
    return type == Type::Text ? "TEXT" : type == Type::Real ? "REAL" : "INTEGER";
}

const std::vector<TableSpec>& schema() {
    static const std::vector<TableSpec> all = [] {
        std::vector<TableSpec> tables;
        for (const std::vector<TableSpec>& group :
             {profile_tables(), event_tables(), wait_tables()}) {
            tables.insert(tables.end(), group.begin(), group.end());
        }
        return tables;
    }();
    return all;
}

std::string describe_schema() {
    std::string text;
    for (const TableSpec& table : schema()) {
        text += fmt::format("### {}\n\n{}{}\n\n| Column | Type | Meaning |\n|---|---|---|\n",
                            table.name, table.meaning,
                            table.needs == Needs::Profile ? "" : " It needs events.");
        for (const ColumnSpec& column : table.columns) {
            text += fmt::format("| `{}` | {} | {} |\n", column.name, sql_name_of(column.type),
                                column.meaning);
        }
        text += "\n";
    }
    return text;
}

}  // namespace waitscope::query
