#pragma once

#include <functional>
#include <set>
#include <span>

#include "query/virtual_table.h"

namespace waitscope::query {

// SQL, and where it is from.
struct Script {
    std::string origin;
    std::string text;

    // Throws a WrongCall that names the line in which `offset` lies.
    [[noreturn]] void fail_at(size_t offset, std::string_view cause) const;
};

// Whether it ends with a semicolon that ends a statement.
bool is_complete(const std::string& sql);

// Takes the results of statements.
class RowSink {
public:
    virtual ~RowSink() = default;

    virtual void begin(const std::vector<std::string>& columns) = 0;
    // The values' text lives only during the call.
    virtual void add(std::span<const Value> row) = 0;
    virtual void end() {}
};

// What is known of a script before it runs.
struct Outline {
    struct Statement {
        size_t offset;
        std::vector<std::string> columns;
    };

    std::vector<Statement> statements;
    std::set<const TableSpec*> tables;

    bool needs_timeline() const;
};

// The schema's tables in SQLite. SQL can read them, and do nothing else.
class Database {
public:
    explicit Database(const store::Budget& budget = {});
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    // The source must outlive the database.
    void fill_from(const Source& source);

    // These two throw a WrongCall for a mistake in the script. The first needs no source.
    Outline check(const Script& script);
    void run(const Script& script, RowSink& sink);

    // A statement asks this now and then, and ends with an Error if the answer is yes.
    void stop_when(std::function<bool()> must_stop);

private:
    template <class Use>
    void for_each_statement(const Script& script, Use&& use);
    [[noreturn]] void fail(const Script& script, size_t offset) const;

    const Source* source_ = nullptr;
    std::function<bool()> must_stop_;
    std::list<VirtualTable> tables_;
    std::set<const TableSpec*> read_;  // By the statements that were last prepared.
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace waitscope::query
