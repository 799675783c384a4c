#include "cli/view_routes.h"

#include <atomic>
#include <cmath>
#include <mutex>

#include "analysis/replay/what_if.h"
#include "cli/values.h"
#include "query/printers.h"
#include "report/what_if.h"

namespace waitscope::cli {
namespace {

using report::Http;
using report::JsonWriter;

std::string as_error(std::string_view message) {
    return report::as_json(
        [&](JsonWriter& json) { json.object([&] { json.key("error").value(message); }); });
}

std::string answer_what_if(const analysis::Analysis& analysis, const Http::Request& request) {
    const analysis::Result& result = analysis.result();
    const auto path = id_at<profile::CallPathId>(
        report::whole_parameter(request, "path", result.profile.paths.size()));
    const std::string& function = result.profile.region_of(path).name;
    analysis::WhatIf question;
    if (!request.query.contains("factor")) {
        question.balanced.push_back(function);
    } else if (const std::optional<double> factor =
                   factor_in(report::parameter(request, "factor"))) {
        question.scaled.push_back({function, *factor});
    } else {
        return as_error("the factor must be a number from 0 to 1000000");
    }
    const analysis::Answer answer =
        analysis::predict(analysis.partition(), analysis.tables().states, result.profile, question);
    if (answer.has_no_sharers) {
        return as_error(report::why_nothing_was_balanced);
    }
    return report::as_json([&](JsonWriter& json) {
        json.object([&] {
            json.key("verdict").value(
                report::verdict_on({result.run.seconds, result.run.seconds + answer.change}));
            json.key("limits").value(report::limits_of_a_replay);
        });
    });
}

// A page would round a large integer, and JSON has no infinity. So those go as text.
void write_for_page(JsonWriter& json, const query::Value& value) {
    constexpr int64_t largest_exact = int64_t{1} << 53;
    const int64_t* integer = std::get_if<int64_t>(&value);
    const double* real = std::get_if<double>(&value);
    if (integer != nullptr && (*integer > largest_exact || *integer < -largest_exact)) {
        json.value(std::to_string(*integer));
    } else if (real != nullptr && std::isinf(*real)) {
        json.value(*real > 0 ? "Inf" : "-Inf");
    } else {
        query::write_value(json, value);
    }
}

// Keeps as many rows as a page can show.
class FirstRows final : public query::RowSink {
public:
    // Ends the script, since nothing more would be shown.
    struct Full : std::exception {};

    void begin(const std::vector<std::string>& columns) override {
        tables_.push_back({columns, {}});
    }

    void add(std::span<const query::Value> row) override {
        constexpr size_t most_rows = 1000;
        constexpr size_t most_bytes = size_t{4} << 20;
        if (tables_.back().rows.size() == most_rows || bytes_ > most_bytes) {
            throw Full();
        }
        tables_.back().rows.push_back(report::as_json([&](JsonWriter& json) {
            json.array(row, [&](const query::Value& value) { write_for_page(json, value); });
        }));
        bytes_ += tables_.back().rows.back().size();
    }

    void write(JsonWriter& json) const {
        json.array(tables_, [&](const Table& table) {
            json.object([&] {
                json.key("columns").value(table.columns);
                json.key("rows").array(table.rows,
                                       [&](const std::string& row) { json.written(row); });
            });
        });
    }

private:
    struct Table {
        std::vector<std::string> columns;
        std::vector<std::string> rows;  // As JSON.
    };

    std::vector<Table> tables_;
    size_t bytes_ = 0;
};

class SqlSession {
public:
    SqlSession(const query::Source& source, const store::Budget& budget) : database_(budget) {
        database_.fill_from(source);
    }

    std::string answer(const Http::Request& request) {
        const uint64_t number = ++requests_;
        const std::lock_guard lock(mutex_);
        database_.stop_when([this, number] { return requests_ != number; });
        FirstRows rows;
        bool has_more = false;
        try {
            database_.run({"the query", report::parameter(request, "text")}, rows);
        } catch (const FirstRows::Full&) {
            has_more = true;
        } catch (const Error& error) {
            return as_error(error.what());
        }
        return report::as_json([&](JsonWriter& json) {
            json.object([&] {
                rows.write(json.key("tables"));
                json.key("hasMore").value(has_more);
            });
        });
    }

private:
    std::atomic<uint64_t> requests_ = 0;
    std::mutex mutex_;
    query::Database database_;
};

void write_table(JsonWriter& json, const query::TableSpec& table) {
    json.object([&] {
        json.key("name").value(table.name);
        json.key("meaning").value(table.meaning);
        json.key("columns").array(table.columns, [&](const query::ColumnSpec& column) {
            json.tuple(column.name, column.meaning);
        });
    });
}

}  // namespace

// A replay takes as much memory as the analysis did for one, so they take turns.
report::Route what_if_route(const analysis::Analysis& analysis) {
    return [&analysis, mutex = std::make_shared<std::mutex>()](const Http::Request& request) {
        const std::lock_guard lock(*mutex);
        return answer_what_if(analysis, request);
    };
}

report::Route sql_route(const query::Source& source, const store::Budget& budget) {
    return [session = std::make_shared<SqlSession>(source, budget)](const Http::Request& request) {
        return session->answer(request);
    };
}

report::Route schema_route(const query::Source& source) {
    return [&source](const Http::Request& /*request*/) {
        return report::as_json([&](JsonWriter& json) {
            json.array(query::schema(), [&](const query::TableSpec& table) {
                if (table.can_be_filled_by(source)) {
                    write_table(json, table);
                }
            });
        });
    };
}

}  // namespace waitscope::cli
