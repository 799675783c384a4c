#pragma once

#include "report/words/finding_words.h"

namespace waitscope::report {

// A figure of the overview that is no metric of the profile. The explorer shows it as one, so that
// the figure's link opens the very same number.
struct PageMetric {
    std::string focus;  // The explorer lists only the metrics of one focus at a time.
    std::string name;
    std::string title;
    std::string explanation;
    profile::MetricId parent = none<profile::MetricId>;
    std::vector<profile::Cell> own_cells{};
    profile::MetricId pattern = none<profile::MetricId>;  // If it is a finding's share of one.
};

// The metrics that one card's links open. Those that it lacks are none.
struct FindingMetrics {
    profile::MetricId waits = none<profile::MetricId>;
    profile::MetricId causes = none<profile::MetricId>;
    std::vector<profile::MetricId> parts{};  // One for each part of its words.
    profile::MetricId work = none<profile::MetricId>;
};

// Their ids follow those of the profile's metrics.
class PageMetrics {
public:
    explicit PageMetrics(const analysis::Result& result) : result_(result) {}

    // `label` is like "Finding 2". A profile's finding has no breakdown, and gets none.
    FindingMetrics add_finding(const analysis::Finding& finding, const FindingWords& words,
                               const std::string& label);
    // The metric that has a kind of time without its waits and its idle services.
    profile::MetricId without_waits(profile::MetricId activity);

    const std::vector<PageMetric>& all() const { return metrics_; }
    // With its sub-metrics.
    double total(profile::MetricId metric) const;
    profile::MetricId id_of(const PageMetric& metric) const;

private:
    profile::MetricId add(PageMetric metric);
    profile::MetricId add_waits(const analysis::Finding& finding, const std::string& label);
    void add_causes(const analysis::Breakdown& breakdown, const FindingWords& words,
                    const std::string& label, FindingMetrics& added);

    const analysis::Result& result_;
    std::vector<PageMetric> metrics_;
};

}  // namespace waitscope::report
