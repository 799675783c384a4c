#pragma once

#include "query/database.h"
#include "report/json_writer.h"

namespace waitscope::query {

enum class Format : uint8_t { Table, Csv, Json };

void write_value(report::JsonWriter& json, const Value& value);

// Runs the script, and writes the rows of all its statements. In JSON they are one array.
void print_rows(Database& database, const Script& script, Format format, const report::Sink& sink);

}  // namespace waitscope::query
