#include "query/pattern.h"

#include <fmt/core.h>

#include <regex>

#include "base/error.h"
#include "base/text.h"
#include "filter/filter.h"
#include "query/instances.h"

namespace waitscope::query {
namespace {

std::string trimmed(std::string_view text) {
    const size_t first = std::min(text.find_first_not_of(" \t"), text.size());
    return std::string(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

bool is_name(std::string_view text) {
    constexpr size_t longest = 100;
    return text.size() <= longest &&
           std::regex_match(text.begin(), text.end(), std::regex("[A-Za-z][A-Za-z0-9_]*"));
}

}  // namespace

Pattern::Pattern(const Path& file) : script_{file.string(), filter::read_text(file)} {
    read_header();
    outline_ = Database().check(script_);
    check_columns();
    require_new_beside(profile::Profile().metrics);
}

// A comment that begins with a word in lower case and a colon is a field.
void Pattern::read_field(const std::string& comment, size_t offset) {
    const std::map<std::string, std::string*> fields{
        {"name", &name_}, {"title", &title_}, {"advice", &advice_}};
    const size_t colon = comment.find(':');
    if (colon == std::string::npos) {
        return;
    }
    const std::string key = trimmed(comment.substr(0, colon));
    const auto field = fields.find(lower_case(key));
    if (field == fields.end()) {
        if (is_name(key) && key == lower_case(key) && comment.substr(colon + 1).starts_with(' ')) {
            script_.fail_at(offset,
                            fmt::format("a header has name, title and advice, but no {}", key));
        }
        return;
    }
    const std::string value = trimmed(comment.substr(colon + 1));
    if (value.empty() || !std::exchange(*field->second, value).empty()) {
        script_.fail_at(offset, fmt::format("the {} is {}", field->first,
                                            value.empty() ? "empty" : "given twice"));
    }
    name_offset_ = field->second == &name_ ? offset : name_offset_;
}

// The header is the comments ahead of the SQL.
void Pattern::read_header() {
    size_t offset = 0;
    for (const std::string& whole_line : lines_of(script_.text)) {
        const std::string line = trimmed(whole_line);
        if (line.starts_with("--")) {
            read_field(line.substr(2), offset);
        } else if (!line.empty()) {
            break;
        }
        offset += whole_line.size() + 1;
    }
    if (name_.empty()) {
        script_.fail_at(0, "a pattern begins with a line like `-- name: small_late_sender`");
    }
    if (!is_name(name_)) {
        script_.fail_at(name_offset_,
                        "a name is a letter, and then letters, digits and underscores");
    }
}

bool Pattern::has_column(std::string_view name) const {
    return std::ranges::any_of(outline_.statements.front().columns, [&](const std::string& column) {
        return lower_case(column) == name;
    });
}

void Pattern::check_columns() const {
    if (outline_.statements.size() != 1) {
        script_.fail_at(outline_.statements.empty() ? name_offset_ : outline_.statements[1].offset,
                        "a pattern has one SELECT after its header");
    }
    const size_t offset = outline_.statements.front().offset;
    for (const char* column : {"location", "callpath", "seconds"}) {
        if (!has_column(column)) {
            script_.fail_at(
                offset,
                fmt::format(
                    "a pattern's rows need location, callpath and seconds, and these have no {}",
                    column));
        }
    }
    if (has_column("causer") && !has_column("start")) {
        script_.fail_at(offset, "rows with a causer also need a start");
    }
}

std::vector<profile::Metric> Pattern::metrics() const {
    const std::string title = title_.empty() ? name_ : title_;
    profile::Metric own{name_, "s", none<profile::MetricId>, profile::Relation::Summand};
    own.title = title;
    own.explanation =
        fmt::format("{}: the pattern of {}.", title, Path(script_.origin).filename().string());
    own.advice.other = advice_;
    if (!has_column("causer")) {
        return {own};
    }
    profile::Metric causes{"delay_" + name_, "s", none<profile::MetricId>,
                           profile::Relation::Summand};
    causes.title = "causes of " + title;
    causes.explanation =
        fmt::format("The work that is to blame for {}, directly or through other waits.", name_);
    return {own, causes};
}

void Pattern::require_new_beside(std::span<const profile::Metric> others) const {
    for (const profile::Metric& own : metrics()) {
        if (std::ranges::count(others, own.name, &profile::Metric::name) > 0) {
            script_.fail_at(name_offset_,
                            fmt::format("the name {} is taken by another metric", own.name));
        }
    }
}

void Pattern::add_to(analysis::Result& result, const analysis::Analysis* analysis,
                     const store::Budget& budget) const {
    require_new_beside(result.profile.metrics);
    const Source source(result, analysis);
    std::vector<profile::Metric> made = metrics();
    const bool is_known = std::ranges::all_of(
        outline_.tables, [&](const TableSpec* table) { return table->can_be_filled_by(source); });
    Instances instances(source, script_, outline_.statements.front().offset);
    if (is_known) {
        Database database(budget);
        database.fill_from(source);
        database.run(script_, instances);
    } else {
        result.run.notes.push_back(fmt::format(
            "the pattern {} needs a trace with events, and was not searched for", name_));
    }
    made.front().own_cells = instances.cells();
    made.front().is_held = is_known;
    analysis::UserPattern added{result.profile.add_metric(std::move(made.front())),
                                instances.count()};
    if (made.size() > 1) {
        made.back().is_held = is_known && source.has_events();
        made.back().own_cells = instances.causes();
        added.delay_metric = result.profile.add_metric(std::move(made.back()));
    }
    result.user_patterns.push_back(added);
}

std::vector<Pattern> read_patterns(std::span<const Path> files) {
    std::vector<Pattern> patterns;
    for (const Path& file : files) {
        Pattern pattern(file);
        for (const Pattern& earlier : patterns) {
            pattern.require_new_beside(earlier.metrics());
        }
        patterns.push_back(std::move(pattern));
    }
    return patterns;
}

}  // namespace waitscope::query
