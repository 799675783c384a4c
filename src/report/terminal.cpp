#include "report/terminal.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using analysis::Finding;
using analysis::Result;

constexpr size_t most_findings = 5;
constexpr size_t item_columns = 64;

double share_of_time(const Result& result, double seconds) {
    const double time = result.profile.total("time"_metric);
    return time > 0 ? seconds / time : 0;
}

double waiting_time(const profile::Profile& profile) {
    double seconds = 0;
    for (size_t index = 0; index < profile::built_in_metric_count; ++index) {
        const auto metric = id_at<profile::MetricId>(index);
        seconds += profile::spec_of(metric).is_wait() ? profile.total(metric) : 0;
    }
    return seconds;
}

void write_run(Page& page, const Result& result) {
    const analysis::RunFacts& run = result.run;
    std::string size = counted(run.ranks, "rank");
    if (run.threads > run.ranks) {
        size += " with " + counted(run.threads, "thread");
    }
    if (run.hosts > 1) {
        size += " on " + counted(run.hosts, "host");
    }
    const double waiting = waiting_time(result.profile);
    page.paragraph(fmt::format("{}, {}. Waiting takes {}, {} of all time.", size,
                               duration_phrase(run.seconds), duration_phrase(waiting),
                               percent_phrase(share_of_time(result, waiting))));
}

std::string headline(const Result& result, const Finding& finding) {
    std::string waiters = rank_ranges(finding.waiting_ranks);
    waiters[0] = 'R';
    const bool mutual = finding.waiting_ranks == finding.causing_ranks;
    const bool alone = finding.waiting_ranks.size() == 1;
    return fmt::format("{} {} {} ({} of all time) for {}", waiters, alone ? "waits" : "wait",
                       duration_phrase(finding.seconds),
                       percent_phrase(share_of_time(result, finding.seconds)),
                       mutual && !alone ? "each other" : rank_ranges(finding.causing_ranks));
}

void write_finding(Page& page, const Result& result, size_t index) {
    const Finding& finding = result.findings[index];
    page.blank_line();
    page.paragraph(headline(result, finding), Style::Strong, fmt::format("{}. ", index + 1));
    page.item("waits in", path_phrase(result.profile, finding.wait_path, item_columns));
    page.item("pattern", fmt::format("{}, {}", profile::spec_of(finding.metric).title,
                                     counted(finding.instances, "time")));
    page.item("try", finding.advice);
}

}  // namespace

std::string diagnosis(const Result& result, bool coloured) {
    Page page(coloured);
    write_run(page, result);
    if (result.findings.empty()) {
        page.blank_line();
        page.paragraph("No single wait takes 1% of all time.", Style::Good);
    }
    for (size_t index = 0; index < std::min(result.findings.size(), most_findings); ++index) {
        write_finding(page, result, index);
    }
    if (result.findings.size() > most_findings) {
        page.blank_line();
        page.paragraph(
            fmt::format("--json lists {}.",
                        counted(result.findings.size() - most_findings, "smaller finding")),
            Style::Faint);
    }
    return page.text();
}

}  // namespace waitscope::report
