#pragma once

#include "query/database.h"

namespace waitscope::query {

// A file of SQL whose rows are the instances of a new metric.
class Pattern {
public:
    // Throws a WrongCall for all mistakes that show without a trace.
    explicit Pattern(const Path& file);

    bool needs_timeline() const { return outline_.needs_timeline(); }
    // Without values: its own, and that of its causes if its instances can be waits.
    std::vector<profile::Metric> metrics() const;
    // Throws a WrongCall if one of those has the name of one of these.
    void require_new_beside(std::span<const profile::Metric> others) const;

    // `analysis` is the result's, or null for a profile.
    void add_to(analysis::Result& result, const analysis::Analysis* analysis,
                const store::Budget& budget) const;

private:
    void read_header();
    void read_field(const std::string& comment, size_t offset);
    void check_columns() const;
    bool has_column(std::string_view name) const;

    Script script_;
    Outline outline_;
    std::string name_;
    size_t name_offset_ = 0;
    std::string title_;
    std::string advice_;
};

// Throws a WrongCall if two have the same name.
std::vector<Pattern> read_patterns(std::span<const Path> files);

}  // namespace waitscope::query
