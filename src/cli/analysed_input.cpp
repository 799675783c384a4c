#include "cli/analysed_input.h"

#include <fmt/format.h>

#include "cli/values.h"
#include "formats/cube/cube.h"
#include "launch/installation.h"

namespace waitscope::cli {
namespace {

// A plain name that is no file is one of the installed patterns.
Path find_pattern(const std::string& name) {
    std::error_code ignored;
    const Path installed = launch::pattern_folder() / Path(name).replace_extension(".sql");
    const bool is_installed = name.find('/') == std::string::npos &&
                              !std::filesystem::exists(name, ignored) &&
                              std::filesystem::exists(installed, ignored);
    return is_installed ? installed : Path(name);
}

}  // namespace

AnalysedInput::AnalysedInput(const std::vector<std::string>& inputs,
                             const analysis::Options& options, const MemoryGuard& memory,
                             std::span<const std::string> debug_folders, bool is_live) {
    if (inputs.size() == 1 && formats::is_cube(inputs.front())) {
        profile_ = read_profile(inputs.front(), options);
    } else {
        trace_.emplace(std::vector<Path>(inputs.begin(), inputs.end()), debug_folders, is_live);
        analysis_ = analyze_trace(*trace_, options, memory);
    }
}

void AnalysedInput::remove_import() {
    if (trace_) {
        trace_->remove_import();
    }
}

void PatternFiles::declare(Arguments& arguments) {
    arguments.repeated("--pattern-file", "FILE", names_,
                       "Add the metric of this SQL, or of an installed pattern");
}

void PatternFiles::read() {
    std::vector<Path> files(names_.size());
    std::transform(names_.begin(), names_.end(), files.begin(), find_pattern);
    patterns_ = query::read_patterns(files);
}

bool PatternFiles::need_timeline() const {
    return std::ranges::any_of(patterns_, &query::Pattern::needs_timeline);
}

std::vector<profile::Metric> PatternFiles::metrics() const {
    std::vector<profile::Metric> all;
    for (const query::Pattern& pattern : patterns_) {
        std::ranges::move(pattern.metrics(), std::back_inserter(all));
    }
    return all;
}

void PatternFiles::add_to(analysis::Result& result, const analysis::Analysis* analysis,
                          const MemoryGuard& memory) const {
    for (const query::Pattern& pattern : patterns_) {
        pattern.add_to(result, analysis, memory.budget());
    }
}

void declare_window(Arguments& arguments, std::optional<analysis::Window>& window) {
    arguments.parsed("--window", "FROM:TO", "Keep only these seconds of the trace",
                     [&](const std::string& text) {
                         uint64_t from = 0;
                         uint64_t to = UINT64_MAX;
                         std::string fault = parse_window(text, from, to);
                         window = {static_cast<double>(from) / 1e9,
                                   to == UINT64_MAX ? INFINITY : static_cast<double>(to) / 1e9};
                         return fault;
                     });
}

analysis::Result read_profile(const Path& file, const analysis::Options& options) {
    if (options.window) {
        throw WrongCall(
            fmt::format("--window needs a trace with events, and {} is a profile", file.string()));
    }
    return formats::read_cube(file);
}

void warn_of_empty_tables(const query::Source& source,
                          const std::set<const query::TableSpec*>& tables) {
    std::vector<const char*> names;
    for (const query::TableSpec* table : tables) {
        if (!table->can_be_filled_by(source)) {
            names.push_back(table->name);
        }
    }
    if (!names.empty()) {
        tell(fmt::format("warning: this input has no events, so it cannot fill {}",
                         fmt::join(names, ", ")));
    }
}

std::set<const query::TableSpec*> all_tables() {
    std::set<const query::TableSpec*> tables;
    for (const query::TableSpec& table : query::schema()) {
        tables.insert(&table);
    }
    return tables;
}

}  // namespace waitscope::cli
