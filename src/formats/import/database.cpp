#include "formats/import/database.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include "base/error.h"

namespace waitscope::formats {

int64_t Database::Row::number(int column) const {
    return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Row::text(int column) const {
    const unsigned char* text = sqlite3_column_text(statement_, column);
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool Database::Row::is_null(int column) const {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

Database::Database(const Path& file) : file_(file), connection_(nullptr, sqlite3_close) {
    if (File(file, O_RDONLY).size() == 0) {
        throw Error(file.string() + " is empty");
    }
    sqlite3* connection = nullptr;
    // The path is absolute, or one that begins with "file:" might be taken for a URI.
    const int status = sqlite3_open_v2(std::filesystem::absolute(file).c_str(), &connection,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    if (status != SQLITE_OK) {
        fail();
    }
}

void Database::fail() const {
    throw Error(
        fmt::format("cannot read {}: {}", file_.string(), sqlite3_errmsg(connection_.get())));
}

bool Database::has(std::string_view table) const {
    bool is_there = false;
    for_each("SELECT name FROM sqlite_master",
             [&](const Row& row) { is_there = is_there || row.text(0) == table; });
    return is_there;
}

bool Database::has(std::string_view table, std::string_view column) const {
    bool is_there = false;
    for_each(fmt::format("SELECT name FROM pragma_table_info('{}')", table),
             [&](const Row& row) { is_there = is_there || row.text(0) == column; });
    return is_there;
}

void Database::for_each(const std::string& query,
                        const std::function<void(const Row&)>& visit) const {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
        fail();
    }
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared,
                                                                          sqlite3_finalize);
    int status = SQLITE_ROW;
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) {
        visit(Row(prepared));
    }
    if (status != SQLITE_DONE) {
        fail();
    }
}

}  // namespace waitscope::formats
