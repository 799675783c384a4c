#include "query/functions.h"

#include <sqlite3.h>

#include "query/virtual_table.h"

namespace waitscope::query {
namespace {

using profile::CallPathId;

const profile::Profile& profile_of(sqlite3_context* context) {
    return (*static_cast<const Source**>(sqlite3_user_data(context)))->profile();
}

// None for NULL, which gives NULL, and for a mistake, which ends the query.
std::optional<CallPathId> path_in(sqlite3_context* context, sqlite3_value* value) {
    if (sqlite3_value_type(value) == SQLITE_NULL) {
        return std::nullopt;
    }
    const auto number = static_cast<uint64_t>(sqlite3_value_int64(value));
    if (sqlite3_value_type(value) != SQLITE_INTEGER || number >= profile_of(context).paths.size()) {
        const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
        sqlite3_result_error(
            context, (std::string("there is no call path ") + (text ? text : "")).c_str(), -1);
        return std::nullopt;
    }
    return id_at<CallPathId>(number);
}

void path_text(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    if (const std::optional<CallPathId> innermost = path_in(context, values[0])) {
        const profile::Profile& profile = profile_of(context);
        std::string text;
        for (const std::string_view name : profile.names_of(*innermost)) {
            text.append(text.empty() ? "" : "/").append(name);
        }
        sqlite3_result_text64(context, text.c_str(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }
}

void function_of(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    if (const std::optional<CallPathId> path = path_in(context, values[0])) {
        give(context, std::string_view(profile_of(context).region_of(*path).name));
    }
}

void under(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    const auto* name = reinterpret_cast<const char*>(sqlite3_value_text(values[1]));
    const std::optional<CallPathId> innermost = path_in(context, values[0]);
    if (innermost && name != nullptr) {
        const profile::Profile& profile = profile_of(context);
        CallPathId path = *innermost;
        while (path != none<CallPathId> && !profile::is_named(profile.region_of(path), name)) {
            path = profile.paths[path].parent;
        }
        sqlite3_result_int(context, path != none<CallPathId> ? 1 : 0);
    }
}

}  // namespace

void add_functions(sqlite3* database, const Source** source) {
    const auto add = [&](const char* name, int arguments, auto* function) {
        sqlite3_create_function(database, name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                source, function, nullptr, nullptr);
    };
    add("path_text", 1, path_text);
    add("function_of", 1, function_of);
    add("under", 2, under);
}

}  // namespace waitscope::query
