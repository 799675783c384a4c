#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.h"
#include "base/text.h"
#include "query/frames.h"

namespace waitscope::query {
namespace {

constexpr int format_version = 1;

class SqliteFile {
public:
    explicit SqliteFile(const Path& file) : connection_(nullptr, sqlite3_close) {
        sqlite3* opened = nullptr;
        const int status = sqlite3_open_v2(
            std::filesystem::absolute(file).c_str(), &opened,
            SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
        connection_.reset(opened);
        require(status);
    }

    void execute(const std::string& sql) const {
        require(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
    }

    void create(const TableSpec& table) const {
        std::vector<std::string> columns;
        for (const ColumnSpec& column : table.columns) {
            const bool is_key = columns.empty() && table.has_id();
            columns.push_back(fmt::format("{} {}{}", column.name, sql_name_of(column.type),
                                          is_key ? " PRIMARY KEY" : ""));
        }
        execute(fmt::format("CREATE TABLE {}({})", table.name, fmt::join(columns, ", ")));
    }

    void insert(const TableSpec& table, const Rows& rows) const {
        const std::string sql = fmt::format("INSERT INTO {} VALUES({})", table.name,
                                            fmt::join(std::vector(table.columns.size(), '?'), ","));
        sqlite3_stmt* prepared = nullptr;
        require(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
        const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared,
                                                                              sqlite3_finalize);
        for (size_t row = 0; row < rows.size(); ++row) {
            for (size_t column = 0; column < table.columns.size(); ++column) {
                require(bind(prepared, static_cast<int>(column + 1), rows.at(row, column)));
            }
            sqlite3_step(prepared);
            require(sqlite3_reset(prepared));
        }
    }

private:
    // Python refuses a whole column for one name that is not UTF-8.
    static int bind(sqlite3_stmt* statement, int place, const Value& value) {
        if (const auto* whole = std::get_if<int64_t>(&value)) {
            return sqlite3_bind_int64(statement, place, *whole);
        }
        if (const auto* real = std::get_if<double>(&value)) {
            return sqlite3_bind_double(statement, place, *real);
        }
        if (const auto* text = std::get_if<std::string_view>(&value)) {
            const std::string valid = valid_utf8(*text);
            return sqlite3_bind_text64(statement, place, valid.c_str(), valid.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8);
        }
        return sqlite3_bind_null(statement, place);
    }

    void require(int status) const {
        if (status != SQLITE_OK) {
            throw Error(
                fmt::format("cannot write the database: {}", sqlite3_errmsg(connection_.get())));
        }
    }

    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace

void write_sqlite(const Source& source, const Path& file) {
    const SqliteFile database(file);
    database.execute(fmt::format(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = {}; BEGIN",
        format_version));
    for (const TableSpec& table : schema()) {
        database.create(table);
        if (table.can_be_filled_by(source)) {
            database.insert(table, *table.make_rows(source));
        }
    }
    database.execute("COMMIT");
}

}  // namespace waitscope::query
