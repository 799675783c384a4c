#include "report/html/page_metrics.h"

#include <fmt/core.h>

#include "report/phrases.h"

namespace waitscope::report {
namespace {

using profile::Cell;
using profile::MetricId;

double sum_of(const std::vector<Cell>& cells) {
    double sum = 0;
    for (const Cell& cell : cells) {
        sum += cell.value;
    }
    return sum;
}

// The outermost wait states under a metric. Those further down refine them.
std::vector<Cell> waits_under(const profile::Profile& profile, MetricId metric) {
    std::vector<Cell> cells;
    for (const MetricId child : profile.metrics.ids()) {
        if (profile.metrics[child].parent == metric) {
            cells =
                profile::sum(cells, profile.metrics[child].is_wait() ? profile.cells(child)
                                                                     : waits_under(profile, child));
        }
    }
    return cells;
}

}  // namespace

MetricId PageMetrics::id_of(const PageMetric& metric) const {
    return id_at<MetricId>(result_.profile.metrics.size() + (&metric - metrics_.data()));
}

MetricId PageMetrics::add(PageMetric metric) {
    return id_of(metrics_.emplace_back(std::move(metric)));
}

double PageMetrics::total(MetricId metric) const {
    double sum = 0;
    for (const PageMetric& each : metrics_) {
        sum += id_of(each) == metric || each.parent == metric ? sum_of(each.own_cells) : 0;
    }
    return sum;
}

MetricId PageMetrics::add_waits(const analysis::Finding& finding, const std::string& label) {
    const profile::Profile& profile = result_.profile;
    const analysis::Breakdown& breakdown = finding.breakdown.value();
    const MetricId whole = add(
        {label, label + ":waits", label + ": time lost",
         "The time that this finding costs, where it is lost. Of each pattern it has only its own "
         "share, and other causes have the rest."});
    for (const auto& [pattern, cells] : breakdown.waits) {
        const profile::Metric& metric = profile.metrics[pattern];
        add({label, label + ":" + metric.name, metric.title,
             "The part of this pattern that the finding causes directly. " + metric.explanation,
             whole, cells, pattern});
    }
    add({label, label + ":own", finding.contention ? "without a core" : "in the calls themselves",
         "Time that is lost although nobody is waited for.", whole, breakdown.own_losses});
    add({label, label + ":further", "further waits",
         "Others wait in turn for those that this finding has held up. That time is shown at the "
         "wait that passes the delay on.",
         whole, breakdown.further_waits});
    add({label, label + ":passed", "passed on by idle streams or helpers",
         "A stream or a helper thread idles because of this finding, and others wait for it later. "
         "Their waiting is shown where it idles.",
         whole, breakdown.passed_on});
    return whole;
}

// The contributions that the card does not list stay with the whole.
void PageMetrics::add_causes(const analysis::Breakdown& breakdown, const FindingWords& words,
                             const std::string& label, FindingMetrics& added) {
    constexpr const char* explanation =
        "The waiting that this finding causes, charged to the work that the others wait for.";
    std::vector<std::vector<Cell>> unlisted = breakdown.causes;
    const size_t whole = metrics_.size();
    added.causes = add({label, label + ":causes", label + ": cost by cause", explanation});
    for (const FindingWords::Part& part : words.parts) {
        std::vector<Cell> cells;
        for (const size_t contribution : part.contributions) {
            cells = profile::sum(cells, std::exchange(unlisted[contribution], {}));
        }
        const std::string name = fmt::format("{}:cause:{}", label, added.parts.size() + 1);
        added.parts.push_back(add({label, name, part.name, explanation, added.causes, cells}));
    }
    for (const std::vector<Cell>& cells : unlisted) {
        metrics_[whole].own_cells = profile::sum(metrics_[whole].own_cells, cells);
    }
}

FindingMetrics PageMetrics::add_finding(const analysis::Finding& finding, const FindingWords& words,
                                        const std::string& label) {
    FindingMetrics added;
    if (!finding.breakdown) {
        return added;
    }
    added.waits = add_waits(finding, label);
    if (finding.cause) {
        add_causes(*finding.breakdown, words, label, added);
        added.work = add({label, label + ":work", label + ": time in its cause",
                          "The time that each rank and thread spends in the functions of this "
                          "finding's cause, without waiting there.",
                          none<MetricId>, finding.breakdown->work});
    }
    return added;
}

MetricId PageMetrics::without_waits(MetricId activity) {
    const profile::Profile& profile = result_.profile;
    const std::vector<Cell> waits = waits_under(profile, activity);
    if (waits.empty() && result_.run.services.empty()) {
        return activity;
    }
    std::vector<Cell> cells = profile::difference(profile.cells(activity), waits);
    const size_t of_services = std::erase_if(cells, [&](const Cell& cell) {
        return std::ranges::binary_search(result_.run.services, cell.location);
    });
    if (waits.empty() && of_services == 0) {
        return activity;
    }
    const profile::Metric& metric = profile.metrics[activity];
    return add({"Overview", metric.name + ":share",
                waits.empty() ? metric.title : metric.title + ", not waiting",
                fmt::format("{} This is the overview's figure: it leaves out waits, and threads "
                            "that idle by design. With those it is {}.",
                            metric.explanation, duration_phrase(profile.total(activity))),
                none<MetricId>, std::move(cells)});
}

}  // namespace waitscope::report
