#pragma once

#include <list>

#include "query/index.h"

struct sqlite3;
struct sqlite3_context;

namespace waitscope::query {

// One of the schema's tables in a database. Its rows and indexes are made when they are needed.
class VirtualTable {
public:
    explicit VirtualTable(const TableSpec& spec) : spec_(spec) {}

    // The database must be closed before this object ends.
    void create_in(sqlite3* database);
    // Until then the table is empty. That is enough to check a statement.
    void fill_from(const Source* source);

    const TableSpec& spec() const { return spec_; }
    // Only once it has rows.
    store::Store& store() const { return source_->store(); }
    // Null if it is empty.
    const Rows* rows();
    // Null for the first look-up by these columns: one pass over the rows is quicker than sorting
    // them.
    const Index* index_on(const IndexColumns& columns);

private:
    const TableSpec& spec_;
    const Source* source_ = nullptr;
    std::unique_ptr<Rows> rows_;
    std::vector<IndexColumns> asked_for_;
    std::list<Index> indexes_;
};

// As the result of a function or a column.
void give(sqlite3_context* context, const Value& value);

}  // namespace waitscope::query
