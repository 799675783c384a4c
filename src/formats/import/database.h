#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace waitscope::formats {

// An SQLite file, for reading. Every failure is an Error that names it.
class Database {
public:
    // NULL reads as 0 or as empty text.
    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

        int64_t number(int column) const;
        std::string_view text(int column) const;
        bool is_null(int column) const;

    private:
        sqlite3_stmt* statement_;
    };

    explicit Database(const Path& file);

    const Path& file() const { return file_; }
    // A table or a view.
    bool has(std::string_view table) const;
    bool has(std::string_view table, std::string_view column) const;
    void for_each(const std::string& query, const std::function<void(const Row&)>& visit) const;

private:
    [[noreturn]] void fail() const;

    Path file_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace waitscope::formats
