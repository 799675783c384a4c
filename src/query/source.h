#pragma once

#include <functional>

#include "analysis/analyze.h"

namespace waitscope::query {

// What the tables are read from: a result, and the analysis behind it unless it is a profile.
class Source {
public:
    Source(const analysis::Result& result, const analysis::Analysis* analysis)
        : result_(result), analysis_(analysis) {}

    const analysis::Result& result() const { return result_; }
    const profile::Profile& profile() const { return result_.profile; }
    store::Store& store() const {
        return analysis_ != nullptr ? analysis_->partition().store() : own_store_;
    }

    bool has_events() const { return analysis_ != nullptr && !result_.run.is_summary; }

    // All that follows needs events.
    const analysis::Analysis& analysis() const { return *analysis_; }
    const analysis::WaitStates& states() const { return analysis_->tables().states; }
    const analysis::Calls& calls() const { return states().scan.calls; }
    IdRange<trace::LocationId> locations() const { return analysis_->partition().locations(); }

    double seconds(trace::Ticks ticks) const {
        return analysis_->archive().definitions().seconds(static_cast<double>(ticks));
    }
    // As a point in time.
    double time(trace::Ticks ticks) const { return seconds(ticks - analysis_->tables().zero); }

private:
    const analysis::Result& result_;
    const analysis::Analysis* analysis_;
    mutable store::Store own_store_;
};

}  // namespace waitscope::query
