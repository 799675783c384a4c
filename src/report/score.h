#pragma once

#include <string>
#include <vector>

#include "analysis/result.h"

namespace waitscope::report {

// The regions whose events fill a trace, and those of them that are worth filtering.
class Score {
public:
    explicit Score(const analysis::Result& result);

    std::string table() const;
    bool has_filter() const;
    // In Score-P's format.
    std::string filter() const;

private:
    struct Row {
        const trace::Region* region = nullptr;
        double visits = 0;
        double intervals = 0;  // Visits that have events.
        double seconds = 0;
        bool leads_to_runtime = false;
    };

    double share_of(const Row& row) const;
    bool is_worth_filtering(const Row& row) const;

    const analysis::RunFacts& run_;
    std::vector<Row> rows_;  // The one with the most events first.
    double intervals_ = 0;
};

}  // namespace waitscope::report
