#pragma once

#include "cli/common.h"
#include "query/pattern.h"

namespace waitscope::cli {

// A trace with its analysis, or a .cubex file.
class AnalysedInput {
public:
    AnalysedInput(const std::vector<std::string>& inputs, const analysis::Options& options,
                  const MemoryGuard& memory, std::span<const std::string> debug_folders = {},
                  bool is_live = false);

    analysis::Result& result() { return analysis_ ? analysis_->result() : *profile_; }
    // Null for a profile.
    const analysis::Analysis* analysis() const { return analysis_.get(); }
    // The trace's events cannot be read again after this.
    void remove_import();

private:
    std::optional<OpenTrace> trace_;
    std::unique_ptr<analysis::Analysis> analysis_;
    std::optional<analysis::Result> profile_;
};

// The option --pattern-file.
class PatternFiles {
public:
    void declare(Arguments& arguments);
    const std::vector<std::string>& names() const { return names_; }

    // Finds their mistakes before any work is done.
    void read();
    bool need_timeline() const;
    std::vector<profile::Metric> metrics() const;
    void add_to(analysis::Result& result, const analysis::Analysis* analysis,
                const MemoryGuard& memory) const;

private:
    std::vector<std::string> names_;
    std::vector<query::Pattern> patterns_;
};

void declare_window(Arguments& arguments, std::optional<analysis::Window>& window);

// Throws a WrongCall if there is a window.
analysis::Result read_profile(const Path& file, const analysis::Options& options);

// Of these tables, names those that the source cannot fill.
void warn_of_empty_tables(const query::Source& source,
                          const std::set<const query::TableSpec*>& tables);
std::set<const query::TableSpec*> all_tables();

}  // namespace waitscope::cli
