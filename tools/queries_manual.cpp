// Prints docs/queries.md, which it reads from standard input, with the schema of today.

#include <fmt/core.h>

#include <iostream>

#include "query/table.h"

int main() {
    for (std::string line; std::getline(std::cin, line) && line != "## The schema";) {
        fmt::print("{}\n", line);
    }
    const std::string schema = waitscope::query::describe_schema();
    fmt::print("## The schema\n\n`./dev docs` makes this section from the code.\n\n{}",
               schema.substr(0, schema.size() - 1));
}
