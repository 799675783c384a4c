#include "query/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.h"
#include "base/text.h"
#include "query/functions.h"

namespace waitscope::query {
namespace {

using PreparedStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

// `read` gets the tables that are read.
int authorize(void* read, int action, const char* first, const char* second, const char* /*schema*/,
              const char* /*view*/) {
    switch (action) {
    case SQLITE_READ:
        for (const TableSpec& table : schema()) {
            if (first != nullptr && lower_case(first) == table.name) {
                static_cast<std::set<const TableSpec*>*>(read)->insert(&table);
            }
        }
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return is_any(lower_case(second), {"load_extension", "fts3_tokenizer"}) ? SQLITE_DENY
                                                                                : SQLITE_OK;
    case SQLITE_PRAGMA:
        return lower_case(first) == "table_info" ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    default:
        return SQLITE_DENY;
    }
}

// Where the next statement begins, after spaces and comments.
size_t skip_comments(std::string_view text, size_t offset) {
    while ((offset = std::min(text.find_first_not_of(" \t\r\n;", offset), text.size())) <
           text.size()) {
        const bool is_line = text.substr(offset).starts_with("--");
        if (!is_line && !text.substr(offset).starts_with("/*")) {
            break;
        }
        const std::string_view closing = is_line ? "\n" : "*/";
        offset = std::min(text.find(closing, offset + 2), text.size()) + closing.size();
    }
    return offset;
}

std::vector<std::string> columns_of(sqlite3_stmt* statement) {
    std::vector<std::string> names(sqlite3_column_count(statement));
    for (size_t column = 0; column < names.size(); ++column) {
        names[column] = sqlite3_column_name(statement, static_cast<int>(column));
    }
    return names;
}

Value value_in(sqlite3_stmt* statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return {};
    case SQLITE_INTEGER:
        return int64_t{sqlite3_column_int64(statement, column)};
    case SQLITE_FLOAT:
        return sqlite3_column_double(statement, column);
    default:
        const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
        return std::string_view(text, sqlite3_column_bytes(statement, column));
    }
}

std::string hint_for(std::string_view cause, const std::set<const TableSpec*>& read) {
    constexpr std::string_view no_column = "no such column: ";
    std::vector<std::string> names;
    if (cause.starts_with("no such table")) {
        for (const TableSpec& table : schema()) {
            names.emplace_back(table.name);
        }
        return fmt::format("; the tables are {}", fmt::join(names, ", "));
    }
    if (!cause.starts_with(no_column)) {
        return "";
    }
    for (const TableSpec& table : schema()) {
        for (const ColumnSpec& column : table.columns) {
            if (read.empty() || read.contains(&table)) {
                names.emplace_back(column.name);
            }
        }
    }
    const std::string_view wanted = cause.substr(cause.find_last_of(". ") + 1);
    const std::string similar = nearest(wanted, names);
    return similar != wanted ? fmt::format("; did you mean {}?", similar) : "";
}

}  // namespace

void Script::fail_at(size_t offset, std::string_view cause) const {
    const auto line = std::ranges::count(std::string_view(text).substr(0, offset), '\n') + 1;
    throw WrongCall(fmt::format("{}, line {}: {}", origin, line, cause));
}

bool is_complete(const std::string& sql) {
    return sqlite3_complete(sql.c_str()) != 0;
}

bool Outline::needs_timeline() const {
    return std::ranges::any_of(
        tables, [](const TableSpec* table) { return table->needs == Needs::Timeline; });
}

// Sorts and temporary tables go to files once they are larger than the cache.
Database::Database(const store::Budget& budget) : connection_(nullptr, sqlite3_close) {
    constexpr uint64_t largest_cache = uint64_t{16} << 20;
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(opened);
    if (status != SQLITE_OK) {
        throw Error(fmt::format("cannot start SQLite: {}", sqlite3_errstr(status)));
    }
    for (const TableSpec& table : schema()) {
        tables_.emplace_back(table).create_in(opened);
    }
    add_functions(opened, &source_);
    const std::string settings =
        fmt::format("PRAGMA temp_store = FILE; PRAGMA cache_size = -{}; PRAGMA query_only = 1",
                    std::min(largest_cache, budget.resident / 32) / 1024);
    sqlite3_exec(opened, settings.c_str(), nullptr, nullptr, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH,
                  static_cast<int>(std::min<uint64_t>(INT32_MAX, budget.resident / 8)));
    sqlite3_set_authorizer(opened, authorize, &read_);
}

void Database::fill_from(const Source& source) {
    source_ = &source;
    for (VirtualTable& table : tables_) {
        table.fill_from(source_);
    }
}

void Database::stop_when(std::function<bool()> must_stop) {
    constexpr int instructions = 10'000;
    must_stop_ = std::move(must_stop);
    sqlite3_progress_handler(
        connection_.get(), instructions,
        [](void* database) { return static_cast<Database*>(database)->must_stop_() ? 1 : 0; },
        this);
}

void Database::fail(const Script& script, size_t offset) const {
    const int code = sqlite3_errcode(connection_.get());
    const std::string cause = sqlite3_errmsg(connection_.get());
    if (code == SQLITE_INTERRUPT || code == SQLITE_IOERR || code == SQLITE_FULL ||
        code == SQLITE_NOMEM || code == SQLITE_TOOBIG || code == SQLITE_CANTOPEN) {
        throw Error(fmt::format("{}: {}", script.origin, cause));
    }
#if SQLITE_VERSION_NUMBER >= 3038000
    offset += std::max(0, sqlite3_error_offset(connection_.get()));
#endif
    const bool is_refused = code == SQLITE_AUTH || contains(cause, "not authorized") ||
                            contains(cause, "may not be modified");
    script.fail_at(offset, is_refused ? "SQL can only read here" : cause + hint_for(cause, read_));
}

template <class Use>
void Database::for_each_statement(const Script& script, Use&& use) {
    const std::string& text = script.text;
    read_.clear();
    if (const size_t zero = text.find('\0'); zero != std::string::npos) {
        script.fail_at(zero, "this is not text; save it as UTF-8");
    }
    for (size_t offset = 0; (offset = skip_comments(text, offset)) < text.size();) {
        sqlite3_stmt* prepared = nullptr;
        const char* rest = nullptr;
        const int status =
            sqlite3_prepare_v2(connection_.get(), text.c_str() + offset, -1, &prepared, &rest);
        const PreparedStatement statement(prepared, sqlite3_finalize);
        if (status != SQLITE_OK) {
            fail(script, offset);
        }
        if (prepared != nullptr && sqlite3_stmt_readonly(prepared) == 0) {
            script.fail_at(offset, "SQL can only read here");
        }
        if (prepared != nullptr) {
            use(prepared, offset);
        }
        offset = rest - text.c_str();
    }
}

Outline Database::check(const Script& script) {
    Outline outline;
    for_each_statement(script, [&](sqlite3_stmt* statement, size_t offset) {
        outline.statements.push_back({offset, columns_of(statement)});
    });
    outline.tables = read_;
    return outline;
}

void Database::run(const Script& script, RowSink& sink) {
    for_each_statement(script, [&](sqlite3_stmt* statement, size_t offset) {
        const std::vector<std::string> columns = columns_of(statement);
        std::vector<Value> row(columns.size());
        int status = sqlite3_step(statement);
        if (status == SQLITE_ROW || status == SQLITE_DONE) {
            sink.begin(columns);
        }
        for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
            for (size_t column = 0; column < row.size(); ++column) {
                row[column] = value_in(statement, static_cast<int>(column));
            }
            sink.add(row);
        }
        if (status != SQLITE_DONE) {
            fail(script, offset);
        }
        sink.end();
    });
}

}  // namespace waitscope::query
