#include "query/printers.h"

#include <fmt/format.h>

#include "base/text.h"

namespace waitscope::query {
namespace {

using report::Sink;

constexpr size_t buffer_size = size_t{64} * 1024;

std::string number_text(const Value& value, bool is_rounded) {
    if (const auto* real = std::get_if<double>(&value)) {
        return is_rounded ? fmt::format("{:.9g}", *real) : fmt::format("{}", *real);
    }
    const auto* whole = std::get_if<int64_t>(&value);
    return whole != nullptr ? std::to_string(*whole) : "";
}

// The first rows give the columns their widths.
class TablePrinter final : public RowSink {
public:
    explicit TablePrinter(const Sink& sink) : sink_(sink) {}

    void begin(const std::vector<std::string>& columns) override {
        if (!widths_.empty()) {
            sink_("\n");
        }
        widths_.assign(columns.size(), 0);
        is_text_.assign(columns.size(), false);
        has_widths_ = false;
        const std::vector<Value> names(columns.begin(), columns.end());
        hold(names);
    }

    void add(std::span<const Value> row) override {
        constexpr size_t most_held = 1000;
        for (size_t column = 0; column < row.size(); ++column) {
            is_text_[column] =
                is_text_[column] || std::holds_alternative<std::string_view>(row[column]);
        }
        hold(row);
        if (held_.size() >= most_held) {
            end();
        }
    }

    void end() override {
        std::string text;
        for (const std::vector<std::string>& cells : held_) {
            for (size_t column = 0; column < cells.size(); ++column) {
                text += is_text_[column] ? fmt::format("{:<{}}  ", cells[column], widths_[column])
                                         : fmt::format("{:>{}}  ", cells[column], widths_[column]);
            }
            text.erase(text.find_last_not_of(' ') + 1);
            text += '\n';
        }
        held_.clear();
        has_widths_ = true;
        sink_(text);
    }

private:
    void hold(std::span<const Value> row) {
        constexpr size_t widest = 100;
        std::vector<std::string>& cells = held_.emplace_back();
        for (size_t column = 0; column < row.size(); ++column) {
            const auto* text = std::get_if<std::string_view>(&row[column]);
            cells.push_back(text != nullptr ? printable(*text) : number_text(row[column], true));
            if (!has_widths_) {
                widths_[column] = std::max(widths_[column], std::min(widest, cells.back().size()));
            }
        }
    }

    const Sink& sink_;
    std::vector<std::vector<std::string>> held_;
    std::vector<size_t> widths_;
    std::vector<bool> is_text_;
    bool has_widths_ = false;
};

class CsvPrinter final : public RowSink {
public:
    explicit CsvPrinter(const Sink& sink) : sink_(sink) {}

    void begin(const std::vector<std::string>& columns) override {
        add(std::vector<Value>(columns.begin(), columns.end()));
    }

    void add(std::span<const Value> row) override {
        for (const Value& value : row) {
            const auto* text = std::get_if<std::string_view>(&value);
            text_ += text != nullptr ? quoted(*text) : number_text(value, false);
            text_ += &value == &row.back() ? '\n' : ',';
        }
        if (text_.size() >= buffer_size) {
            end();
        }
    }

    void end() override { sink_(std::exchange(text_, "")); }

private:
    // A spreadsheet would run text that begins like a formula, and an apostrophe keeps it from
    // that. Some split at semicolons or tabs.
    static std::string quoted(std::string_view raw_text) {
        std::string text = valid_utf8(raw_text);
        const size_t first = text.find_first_not_of(' ');
        if (first != std::string::npos && contains("=+-@\t\r\n", text.substr(first, 1))) {
            text.insert(0, "'");
        }
        if (!text.empty() && text.find_first_of(",;\"\t\r\n") == std::string::npos) {
            return text;
        }
        std::string result = "\"";
        for (const char letter : text) {
            result.append(letter == '"' ? 2 : 1, letter);
        }
        return result + '"';
    }

    const Sink& sink_;
    std::string text_;
};

class JsonPrinter final : public RowSink {
public:
    explicit JsonPrinter(report::JsonWriter& json) : json_(json) {}

    // A join may give two columns one name, and a reader would keep only one of them.
    void begin(const std::vector<std::string>& columns) override {
        keys_.clear();
        for (const std::string& column : columns) {
            std::string key = column;
            for (int number = 1; std::ranges::count(keys_, key) > 0; ++number) {
                key = fmt::format("{}:{}", column, number);
            }
            keys_.push_back(key);
        }
    }

    void add(std::span<const Value> row) override {
        json_.new_line();
        json_.object([&] {
            for (size_t column = 0; column < row.size(); ++column) {
                write_value(json_.key(keys_[column]), row[column]);
            }
        });
    }

private:
    report::JsonWriter& json_;
    std::vector<std::string> keys_;
};

}  // namespace

void write_value(report::JsonWriter& json, const Value& value) {
    std::visit(
        [&]<class Held>(const Held& held) {
            if constexpr (std::is_same_v<Held, std::monostate>) {
                json.value(nullptr);
            } else {
                json.value(held);
            }
        },
        value);
}

void print_rows(Database& database, const Script& script, Format format, const Sink& sink) {
    if (format == Format::Table) {
        TablePrinter printer(sink);
        database.run(script, printer);
    } else if (format == Format::Csv) {
        CsvPrinter printer(sink);
        database.run(script, printer);
    } else {
        report::JsonWriter json(sink);
        JsonPrinter printer(json);
        json.array([&] { database.run(script, printer); });
        json.finish();
    }
}

}  // namespace waitscope::query
