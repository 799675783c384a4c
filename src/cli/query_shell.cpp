#include "cli/query_shell.h"

#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "base/text.h"
#include "cli/common.h"

namespace waitscope::cli {
namespace {

// A signal handler has no other way to it.
volatile std::sig_atomic_t was_interrupted = 0;

// Without SA_RESTART, it also ends the reading of a line.
void catch_interrupts() {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { was_interrupted = 1; };
    ::sigaction(SIGINT, &action, nullptr);
}

void list_tables() {
    for (const query::TableSpec& table : query::schema()) {
        std::vector<const char*> names(table.columns.size());
        std::ranges::transform(table.columns, names.begin(), &query::ColumnSpec::name);
        print(fmt::format("{}({})\n", table.name, fmt::join(names, ", ")));
    }
    print("Functions: path_text(callpath), function_of(callpath), under(callpath, function)\n");
}

void run_statements(query::Database& database, const std::string& text, query::Format format) {
    try {
        query::print_rows(database, {"the query", text}, format, print);
    } catch (const Error& error) {
        tell(error.what());
    }
}

}  // namespace

void run_shell(query::Database& database, query::Format format) {
    catch_interrupts();
    database.stop_when([] { return was_interrupted != 0; });
    std::fputs(
        "End a statement with a semicolon. .tables lists the tables, and Ctrl-D ends this.\n",
        stderr);
    for (std::string text;;) {
        was_interrupted = 0;
        std::fputs(text.empty() ? "sql> " : "...> ", stderr);
        std::string line;
        if (!std::getline(std::cin, line) && was_interrupted != 0) {
            std::clearerr(stdin);
            std::cin.clear();
            std::fputs("\n", stderr);
            text.clear();
        } else if (!std::cin || (text.empty() && is_any(line, {".quit", ".exit"}))) {
            std::fputs("\n", stderr);
            return;
        } else if (text.empty() && line.starts_with('.')) {
            list_tables();
        } else if (!line.empty() && query::is_complete(text += line + "\n")) {
            run_statements(database, std::exchange(text, ""), format);
        }
    }
}

}  // namespace waitscope::cli
