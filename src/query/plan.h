#pragma once

#include <span>

#include "query/index.h"

struct sqlite3_index_info;
struct sqlite3_value;

// Turns the constraints of a query into a look-up. SQLite still tests each row against all of them,
// so a look-up may find too many rows, but never too few.
namespace waitscope::query {

// Chooses the constraints, and writes the plan into `info` as text.
void make_plan(const TableSpec& table, size_t rows, sqlite3_index_info& info);

struct LookUp {
    IndexColumns columns;
    Probe probe;
    bool finds_nothing = false;
    std::vector<int> grouped_by{};  // If there are any, it finds all rows, in their order.
};

// `values` are those that the chosen constraints compare with.
LookUp read_plan(const TableSpec& table, const char* plan, std::span<sqlite3_value*> values);

}  // namespace waitscope::query
