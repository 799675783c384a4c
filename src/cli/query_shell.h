#pragma once

#include "query/printers.h"

namespace waitscope::cli {

// Reads statements from the terminal until its end. Ctrl-C ends only the one that is running.
void run_shell(query::Database& database, query::Format format);

}  // namespace waitscope::cli
