#include "query/plan.h"

#include <sqlite3.h>

#include <cstring>

#include "base/text.h"
#include "query/grouping.h"

namespace waitscope::query {
namespace {

// A plan has two letters for each value: its role, and its column counted from 'A'. A grouping has
// no values, and its columns follow a mark.
constexpr char grouping_mark = 'g';
enum class Role : char {
    FirstKey = '1',
    SecondKey = '2',
    Exactly = '=',
    From = '>',
    To = '<',
    Reach = 'r'
};

enum class Relation : uint8_t { Equal, AtLeast, AtMost };

struct Constraint {
    int number;
    int column;
    Relation relation;
};

std::vector<Constraint> usable_constraints(const TableSpec& table, sqlite3_index_info& info) {
    std::vector<Constraint> usable;
    for (int number = 0; number < info.nConstraint; ++number) {
        const auto& [column, op, is_usable, unused] = info.aConstraint[number];
        if (is_usable == 0 || column < 0) {
            continue;
        }
        const bool is_text = table.columns[column].type == Type::Text;
        if (op == SQLITE_INDEX_CONSTRAINT_EQ &&
            (!is_text || std::strcmp(sqlite3_vtab_collation(&info, number), "BINARY") == 0)) {
            usable.push_back({number, column, Relation::Equal});
        } else if (!is_text &&
                   (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE)) {
            usable.push_back({number, column, Relation::AtLeast});
        } else if (!is_text &&
                   (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE)) {
            usable.push_back({number, column, Relation::AtMost});
        }
    }
    return usable;
}

// Roughly, the share of the rows that have one value.
double selectivity_of(const ColumnSpec& column, double rows) {
    if (column.type == Type::Real || is_any(column.name, {"id", "message", "wait", "operation"})) {
        return 2 / rows;
    }
    return std::string_view(column.name) == "step" ? 0.01 : 0.2;
}

class Planner {
public:
    Planner(const TableSpec& table, size_t rows, sqlite3_index_info& info)
        : table_(table),
          info_(info),
          usable_(usable_constraints(table, info)),
          all_rows_(std::max(2.0, static_cast<double>(rows))) {}

    void plan() {
        if (const Constraint* id = table_.has_id() ? find(Relation::Equal, 0) : nullptr) {
            use(id, Role::Exactly, 1 / all_rows_);
        } else if (usable_.empty()) {
            offer_grouping();
        } else {
            choose_keys();
            choose_range();
        }
        const double rows = std::max(1.0, all_rows_ * share_);
        info_.estimatedRows = static_cast<sqlite3_int64>(rows);
        info_.estimatedCost = rows + (text_.empty() || text_ == "=A" ? 0 : std::log2(all_rows_));
        info_.idxStr = sqlite3_mprintf("%s", text_.c_str());
        info_.needToFreeIdxStr = 1;
    }

private:
    // With -1, of any column but `except`.
    const Constraint* find(Relation relation, int column, int except = -1) const {
        const auto found = std::ranges::find_if(usable_, [&](const Constraint& each) {
            return each.relation == relation &&
                   (column < 0 ? each.column != except : each.column == column);
        });
        return found != usable_.end() ? &*found : nullptr;
    }

    void use(const Constraint* constraint, Role role, double share) {
        if (constraint != nullptr) {
            text_ += {static_cast<char>(role), static_cast<char>('A' + constraint->column)};
            info_.aConstraintUsage[constraint->number].argvIndex =
                static_cast<int>(text_.size() / 2);
            share_ *= share;
        }
    }

    // Times seldom repeat, so they are left to SQLite's own sort.
    void offer_grouping() {
#if SQLITE_VERSION_NUMBER >= 3038000
        const std::span terms(info_.aOrderBy, info_.nOrderBy);
        const bool are_plain = std::ranges::all_of(terms, [&](const auto& term) {
            return term.iColumn >= 0 && term.desc == 0 &&
                   table_.columns[term.iColumn].type != Type::Real;
        });
        if (!terms.empty() && terms.size() <= most_grouping_columns && are_plain &&
            info_.nConstraint == 0 && sqlite3_vtab_distinct(&info_) == 1) {
            text_ = grouping_mark;
            for (const auto& term : terms) {
                text_ += static_cast<char>('A' + term.iColumn);
            }
            info_.orderByConsumed = 1;
        }
#endif
    }

    void choose_keys() {
        const auto share = [&](const Constraint& each) {
            return selectivity_of(table_.columns[each.column], all_rows_);
        };
        std::ranges::stable_sort(usable_, {}, share);
        if (const Constraint* first = find(Relation::Equal, -1)) {
            use(first, Role::FirstKey, share(*first));
            const Constraint* second = find(Relation::Equal, -1, first->column);
            use(second, Role::SecondKey, second != nullptr ? share(*second) : 1);
        }
    }

    // A column with two bounds is best. Next is an interval: its start has an upper bound, and its
    // end a lower one.
    void choose_range() {
        constexpr double one_bound = 0.5;
        constexpr double other_bound = 0.001;
        for (const Constraint& lower : usable_) {
            const Constraint* upper = find(Relation::AtMost, lower.column);
            if (lower.relation == Relation::AtLeast && upper != nullptr) {
                use(&lower, Role::From, one_bound);
                use(upper, Role::To, other_bound);
                return;
            }
        }
        const Constraint* upper = find(Relation::AtMost, -1);
        use(upper, Role::To, one_bound);
        use(find(Relation::AtLeast, -1), upper != nullptr ? Role::Reach : Role::From,
            upper != nullptr ? other_bound : one_bound);
    }

    const TableSpec& table_;
    sqlite3_index_info& info_;
    std::vector<Constraint> usable_;
    double all_rows_;
    double share_ = 1;
    std::string text_;
};

// None if the value is of another type than the column, since SQL has its own rules for those.
std::optional<double> key_in(const ColumnSpec& column, sqlite3_value* value) {
    const int type = sqlite3_value_type(value);
    if (column.type != Type::Text) {
        return type == SQLITE_INTEGER || type == SQLITE_FLOAT
                   ? std::optional(sqlite3_value_double(value))
                   : std::nullopt;
    }
    if (type != SQLITE_TEXT) {
        return std::nullopt;
    }
    const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return key_of(std::string_view(text, sqlite3_value_bytes(value)));
}

void apply(Role role, int column, double key, LookUp& look_up) {
    IndexColumns& columns = look_up.columns;
    Probe& probe = look_up.probe;
    if (role == Role::FirstKey || role == Role::SecondKey) {
        columns.keys[role == Role::FirstKey ? 0 : 1] = column;
        probe.keys[role == Role::FirstKey ? 0 : 1] = key;
    } else if (role == Role::Reach) {
        columns.reaching = column;
        probe.reach = key;
    } else {
        columns.sorted = column;
        probe.from = role != Role::To ? key : probe.from;
        probe.to = role != Role::From ? key : probe.to;
    }
}

}  // namespace

void make_plan(const TableSpec& table, size_t rows, sqlite3_index_info& info) {
    Planner(table, rows, info).plan();
}

LookUp read_plan(const TableSpec& table, const char* plan, std::span<sqlite3_value*> values) {
    LookUp look_up;

    if (plan != nullptr && plan[0] == grouping_mark) {
        for (const char letter : std::string_view(plan + 1)) {
            look_up.grouped_by.push_back(letter - 'A');
        }
    }
    for (size_t index = 0; plan != nullptr && index < values.size(); ++index) {
        const Role role{plan[2 * index]};
        const int column = plan[2 * index + 1] - 'A';
        const std::optional<double> key = key_in(table.columns[column], values[index]);
        if (!key) {
            return {{}, {}, sqlite3_value_type(values[index]) == SQLITE_NULL};
        }
        apply(role, column, *key, look_up);
    }
    return look_up;
}

}  // namespace waitscope::query
