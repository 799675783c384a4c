#pragma once

#include "query/source.h"

struct sqlite3;

namespace waitscope::query {

// Adds path_text, function_of and under. They use whatever `source` points to when they are called.
void add_functions(sqlite3* database, const Source** source);

}  // namespace waitscope::query
