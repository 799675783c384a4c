#include "query/virtual_table.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.h"
#include "query/grouping.h"
#include "query/plan.h"

namespace waitscope::query {
namespace {

struct Handle : sqlite3_vtab {
    VirtualTable* table;
};

struct Cursor : sqlite3_vtab_cursor {
    size_t row() const {
        if (order) {
            return (*order)[position];
        }
        return index != nullptr ? index->row_at(position) : position;
    }

    void settle() {
        position = index != nullptr ? index->skip_to_reach(position, end, reach) : position;
    }

    const Rows* rows = nullptr;
    const Index* index = nullptr;
    std::optional<store::Column<size_t>> order;
    size_t position = 0;
    size_t end = 0;
    double reach = 0;
};

// No exception may pass through SQLite.
template <class Work>
int guarded(sqlite3_vtab* handle, Work&& work) {
    try {
        work();
        return SQLITE_OK;
    } catch (const std::exception& error) {
        handle->zErrMsg = sqlite3_mprintf("%s", message_of(error).c_str());
        return SQLITE_IOERR;
    }
}

int connect(sqlite3* database, void* own, int /*count*/, const char* const* /*words*/,
            sqlite3_vtab** handle, char** /*error*/) {
    auto* table = static_cast<VirtualTable*>(own);
    std::vector<std::string> columns;
    for (const ColumnSpec& column : table->spec().columns) {
        columns.push_back(fmt::format("{} {}", column.name, sql_name_of(column.type)));
    }
    const std::string declaration = fmt::format("CREATE TABLE x({})", fmt::join(columns, ", "));
    const int status = sqlite3_declare_vtab(database, declaration.c_str());
    *handle = status == SQLITE_OK ? new Handle{{}, table} : nullptr;
    return status;
}

int disconnect(sqlite3_vtab* handle) {
    delete static_cast<Handle*>(handle);
    return SQLITE_OK;
}

int best_index(sqlite3_vtab* handle, sqlite3_index_info* info) {
    return guarded(handle, [&] {
        VirtualTable& table = *static_cast<Handle*>(handle)->table;
        const Rows* rows = table.rows();
        make_plan(table.spec(), rows != nullptr ? rows->size() : 0, *info);
    });
}

// A row's id is its position, so that needs no index.
void narrow_to_ids(const Probe& probe, Cursor& cursor) {
    const auto within = [&](double id) {
        return static_cast<size_t>(std::clamp(id, 0.0, static_cast<double>(cursor.end)));
    };
    cursor.position = within(std::ceil(probe.from));
    cursor.end = within(std::floor(probe.to) + 1);
}

int filter(sqlite3_vtab_cursor* base, int /*number*/, const char* plan, int count,
           sqlite3_value** values) {
    return guarded(base->pVtab, [&] {
        VirtualTable& table = *static_cast<Handle*>(base->pVtab)->table;
        Cursor& cursor = *static_cast<Cursor*>(base);
        cursor.rows = table.rows();
        cursor.index = nullptr;
        cursor.order.reset();
        cursor.position = 0;
        cursor.end = cursor.rows != nullptr ? cursor.rows->size() : 0;
        const LookUp look_up = read_plan(table.spec(), plan, {values, static_cast<size_t>(count)});
        if (look_up.finds_nothing) {
            cursor.end = 0;
        } else if (cursor.end > 0 && !look_up.grouped_by.empty()) {
            cursor.order = rows_in_groups(*cursor.rows, look_up.grouped_by, table.store());
        } else if (table.spec().has_id() && look_up.columns == IndexColumns{.sorted = 0}) {
            narrow_to_ids(look_up.probe, cursor);
        } else if (cursor.end > 0 && look_up.columns != IndexColumns()) {
            cursor.index = table.index_on(look_up.columns);
        }
        if (cursor.index != nullptr) {
            std::tie(cursor.position, cursor.end) = cursor.index->find(look_up.probe);
            cursor.reach = look_up.probe.reach;
            cursor.settle();
        }
    });
}

int column(sqlite3_vtab_cursor* base, sqlite3_context* context, int number) {
    const Cursor& cursor = *static_cast<Cursor*>(base);
    return guarded(base->pVtab, [&] { give(context, cursor.rows->at(cursor.row(), number)); });
}

sqlite3_module make_module() {
    sqlite3_module module{};
    // With two distinct functions, a table exists only once it is created, and is then listed.
    module.xCreate = [](sqlite3* database, void* own, int count, const char* const* words,
                        sqlite3_vtab** handle, char** error) {
        return connect(database, own, count, words, handle, error);
    };
    module.xConnect = connect;
    module.xDisconnect = module.xDestroy = disconnect;
    module.xBestIndex = best_index;
    module.xOpen = [](sqlite3_vtab* /*handle*/, sqlite3_vtab_cursor** cursor) {
        *cursor = new (std::nothrow) Cursor{};
        return *cursor != nullptr ? SQLITE_OK : SQLITE_NOMEM;
    };
    module.xClose = [](sqlite3_vtab_cursor* cursor) {
        delete static_cast<Cursor*>(cursor);
        return SQLITE_OK;
    };
    module.xFilter = filter;
    module.xNext = [](sqlite3_vtab_cursor* cursor) {
        ++static_cast<Cursor*>(cursor)->position;
        static_cast<Cursor*>(cursor)->settle();
        return SQLITE_OK;
    };
    module.xEof = [](sqlite3_vtab_cursor* cursor) {
        return static_cast<Cursor*>(cursor)->position >= static_cast<Cursor*>(cursor)->end ? 1 : 0;
    };
    module.xColumn = column;
    module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
        *id = static_cast<sqlite3_int64>(static_cast<Cursor*>(cursor)->row());
        return SQLITE_OK;
    };
    return module;
}

}  // namespace

void give(sqlite3_context* context, const Value& value) {
    if (const auto* whole = std::get_if<int64_t>(&value)) {
        sqlite3_result_int64(context, *whole);
    } else if (const auto* real = std::get_if<double>(&value)) {
        sqlite3_result_double(context, *real);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        sqlite3_result_text64(context, text->empty() ? "" : text->data(), text->size(),
                              SQLITE_STATIC, SQLITE_UTF8);
    }
}

void VirtualTable::create_in(sqlite3* database) {
    static const sqlite3_module module = make_module();
    const std::string module_name = fmt::format("waitscope_{}", spec_.name);
    const std::string statement =
        fmt::format("CREATE VIRTUAL TABLE {} USING {}", spec_.name, module_name);
    if (sqlite3_create_module(database, module_name.c_str(), &module, this) != SQLITE_OK ||
        sqlite3_exec(database, statement.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        throw Error(fmt::format("SQLite cannot make the table {}: {}", spec_.name,
                                sqlite3_errmsg(database)));
    }
}

void VirtualTable::fill_from(const Source* source) {
    indexes_.clear();
    asked_for_.clear();
    rows_.reset();
    source_ = source;
}

const Rows* VirtualTable::rows() {
    if (!rows_ && source_ != nullptr && spec_.can_be_filled_by(*source_)) {
        rows_ = spec_.make_rows(*source_);
    }
    return rows_.get();
}

const Index* VirtualTable::index_on(const IndexColumns& columns) {
    for (const Index& index : indexes_) {
        if (index.columns() == columns) {
            return &index;
        }
    }
    if (std::ranges::count(asked_for_, columns) == 0) {
        asked_for_.push_back(columns);
        return nullptr;
    }
    return &indexes_.emplace_back(*rows_, columns, source_->store());
}

}  // namespace waitscope::query
