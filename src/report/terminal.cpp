#include "report/terminal.h"

#include <fmt/core.h>
#include <map>

#include "base/text.h"
#include "report/page.h"
#include "report/phrases.h"
#include "report/words/finding_words.h"
#include "report/words/standstill.h"
#include "report/words/stripped.h"
#include "report/words/user_patterns.h"

namespace waitscope::report {
namespace {

using analysis::Finding;
using analysis::Result;

constexpr size_t most_findings = 5;
constexpr double acceptable_efficiency = 0.8;
constexpr const char* healthy = "The run is healthy: nothing causes waits of 1% of its time.";

class Diagnosis {
public:
    Diagnosis(const Result& result, bool coloured)
        : result_(result), page_(coloured), all_time_(result.all_time()) {}

    std::string text() {
        bool has_hung = false;
        for (const trace::Problem& problem : result_.problems) {
            if (is_part_of_diagnosis(problem)) {
                page_.paragraph(problem.message(), Style::Bad);
                write_standstill(result_, page_);
                page_.blank_line();
                has_hung = true;
            }
        }
        if (result_.run.is_difference || (all_time_ <= 0 && result_.run.is_profile)) {
            write_metrics();
            return page_.text();
        }
        write_run();
        write_clocks();
        write_throttled();
        if (result_.run.is_summary) {
            write_summary();
        } else if (result_.findings.empty() && !has_hung) {
            const std::string verdict = without_findings(result_);
            page_.blank_line();
            page_.paragraph(verdict, verdict == healthy ? Style::Good : Style::Plain);
        }
        const size_t shown = std::min(result_.findings.size(), most_findings);
        const std::vector<size_t> order = order_of_reading(result_);
        for (size_t index = 0; index < shown; ++index) {
            write_finding(result_.findings[order[index]], fmt::format("{}. ", index + 1));
        }
        if (result_.shutdown) {
            write_finding(*result_.shutdown, "At the end: ");
        }
        if (result_.findings.size() > shown) {
            page_.blank_line();
            page_.paragraph(fmt::format("--json lists {}.", counted(result_.findings.size() - shown,
                                                                    "smaller finding")),
                            Style::Faint);
        }
        for (const analysis::UserPattern& pattern : result_.user_patterns) {
            write_words(words_for(result_, pattern), "Pattern: ", "mostly in");
        }
        if (const std::string note = note_on_stripped_files(result_); !note.empty()) {
            page_.blank_line();
            page_.paragraph(note, Style::Faint);
        }
        return page_.text();
    }

private:
    // A host that mostly drives a device has no efficiency of its own to speak of.
    void write_run() {
        const auto percent = [](double fraction) { return fmt::format("{:.0f}%", 100 * fraction); };
        const analysis::Factors& factors = result_.efficiency.overall;
        const auto& devices = result_.efficiency.devices;
        std::string text = size_of(result_) + ", " + duration_phrase(result_.run.seconds);
        text += result_.run.is_snapshot ? " so far" : "";
        if (const auto& window = result_.run.window) {
            text += " from " + duration_phrase(window->from) + " on";
        }
        if (const auto& steps = result_.steps) {
            text += fmt::format(", of which {} in {}", duration_phrase(steps->seconds),
                                counted(steps->count, "step"));
        }
        if (devices && devices->offload < 0.5) {
            text += fmt::format(". Its threads mostly drive the device{}.",
                                result_.run.devices == 1 ? "" : "s");
        } else {
            text += fmt::format(". Parallel efficiency {}: load balance {}, communication {}.",
                                percent(factors.parallel), percent(factors.load_balance),
                                percent(factors.communication));
        }
        page_.paragraph(text);
        if (devices) {
            page_.paragraph(fmt::format(
                "Device efficiency {}: load balance {}, communication {}, orchestration {}.",
                percent(devices->parallel), percent(devices->load_balance),
                percent(devices->communication), percent(devices->orchestration)));
        }
    }

    void write_metrics() {
        constexpr size_t most_metrics = 20;
        const profile::Profile& profile = result_.profile;
        page_.paragraph(fmt::format("{} and {}, {}.", counted(result_.run.ranks, "rank"),
                                    counted(profile.paths.size(), "call path"),
                                    result_.run.is_difference
                                        ? "as a difference of two runs, in which a gain is positive"
                                        : "with no time to share out"));
        size_t shown = 0;
        for (const profile::MetricId id : profile.metrics.ids()) {
            const profile::Metric& metric = profile.metrics[id];
            if (metric.parent == none<profile::MetricId> && profile.total(id) != 0 &&
                shown++ < most_metrics) {
                page_.paragraph(
                    fmt::format("{}: {:.6g} {}", metric.name, profile.total(id), metric.unit),
                    Style::Plain, "  ");
            }
        }
    }

    void write_clocks() {
        const analysis::ClockFacts& clocks = result_.clocks;
        if (clocks.was_estimated) {
            const std::string shift =
                clocks.largest_shift > 0
                    ? "were shifted by up to " + duration_phrase(clocks.largest_shift)
                    : "needed no shift";
            const std::string rest = clocks.uncertainty
                                         ? "agree to about " + duration_phrase(*clocks.uncertainty)
                                         : "not all could be compared both ways";
            page_.paragraph(fmt::format("Clocks {}, and {}.", shift, rest), Style::Faint);
        }
    }

    void write_throttled() {
        constexpr size_t most_names = 5;
        const std::vector<std::string>& throttled = result_.run.throttled;
        std::string names;
        for (size_t index = 0; index < std::min(throttled.size(), most_names); ++index) {
            names += (index > 0 ? ", " : "") + short_name(throttled[index]);
        }
        if (throttled.size() > most_names) {
            names += fmt::format(" and {} more", throttled.size() - most_names);
        }
        if (!names.empty()) {
            page_.paragraph("Throttled, for being tiny and frequent: " + names + ".", Style::Faint);
        }
    }

    void write_summary() {
        constexpr size_t most_paths = 8;
        const profile::Profile& profile = result_.profile;
        std::vector<std::pair<double, profile::CallPathId>> times(profile.paths.size());
        for (const profile::Cell& cell : profile.cells("time"_metric)) {
            times[raw(cell.path)] = {times[raw(cell.path)].first + cell.value, cell.path};
        }
        std::sort(times.rbegin(), times.rend());
        page_.blank_line();
        page_.paragraph(fmt::format("{} shows no waits, only where the time goes:",
                                    result_.run.is_profile ? "This profile" : "A summary"));
        for (size_t index = 0;
             index < std::min(times.size(), most_paths) && times[index].first >= 0.01 * all_time_;
             ++index) {
            page_.item(percent_phrase(times[index].first / all_time_),
                       path_phrase(profile, times[index].second, item_columns));
        }
    }

    void write_finding(const Finding& finding, const std::string& lead) {
        write_words(words_for(result_, finding), lead, "waits in");
    }

    void write_words(const FindingWords& words, const std::string& lead, const char* place_label) {
        page_.blank_line();
        page_.paragraph(words.headline, Style::Strong, lead);
        const auto item = [&](std::string_view label, const std::string& text) {
            if (!text.empty()) {
                page_.item(label, text);
            }
        };
        item(place_label, words.waits_in);
        item("pattern", words.pattern);
        item("when", words.when);
        item("because", words.because);
        if (!words.are_parts_named) {
            for (const FindingWords::Part& part : words.parts) {
                page_.paragraph(part.name, Style::Plain,
                                fmt::format("{:>24}  ", duration_phrase(part.seconds)));
            }
        }
        item("try", words.advice);
        item("to gain", words.gain);
    }

    const Result& result_;
    Page page_;
    double all_time_;
};

}  // namespace

std::string size_of(const Result& result) {
    const analysis::RunFacts& run = result.run;
    const uint32_t workers = result.worker_count();
    std::map<uint32_t, uint32_t> threads;
    uint32_t all_threads = 0;
    for (const trace::LocationId id : result.profile.locations.ids()) {
        const profile::Location& location = result.profile.locations[id];
        const bool counts = location.kind == trace::LocationKind::Thread &&
                            (location.thread == 0 || !std::ranges::binary_search(run.services, id));
        threads[location.rank] += counts ? 1 : 0;
        all_threads += counts ? 1 : 0;
    }
    const bool are_equal = std::ranges::all_of(
        threads, [&](const auto& rank) { return rank.second * run.ranks == all_threads; });
    std::string size = counted(run.ranks - workers, "rank");
    size += workers > 0 ? " and " + counted(workers, "worker process") : "";
    if (all_threads > run.ranks) {
        size += are_equal ? " of " + counted(all_threads / run.ranks, "thread")
                          : fmt::format(" of {} in all", counted(all_threads, "thread"));
    }
    size += run.devices > 0 ? " with " + counted(run.devices, "device") : "";
    return size + (run.hosts > 1 ? " on " + counted(run.hosts, "host") : "");
}

void write_standstill(const Result& result, Page& page) {
    const StandstillWords words = words_for_standstill(result);
    if (!words.holders.empty()) {
        page.blank_line();
        page.paragraph(words.holders, result.standstill.is_hung ? Style::Bad : Style::Plain);
    }
    for (const GroupWords& group : words.groups) {
        page.blank_line();
        page.paragraph(group.headline, Style::Strong);
        if (!group.waits_for.empty()) {
            page.item("waits for", group.waits_for);
        }
        for (const std::string& frame : group.stack) {
            page.item(&frame == group.stack.data() ? "stack" : "", frame);
        }
    }
    if (!words.others.empty()) {
        page.blank_line();
        page.paragraph(words.others, Style::Faint);
    }
}

// Only a whole trace of an efficient run is called healthy.
std::string without_findings(const Result& result) {
    const auto hides_waits = [](const trace::Problem& problem) {
        return trace::may_hide_waits(problem.kind);
    };
    const auto& devices = result.efficiency.devices;
    if (!result.findings.empty() ||
        std::any_of(result.problems.begin(), result.problems.end(), is_part_of_diagnosis)) {
        return "";
    }
    if (result.run.is_difference) {
        return "This is a difference of two runs, in which a gain is positive. The explorer has "
               "its values.";
    }
    if (result.run.is_summary) {
        return "This input shows no waits, only where the time goes.";
    }
    if (!result.problems.empty() &&
        result.problems.front().kind == trace::ProblemKind::CommandFailed) {
        return "No waiting of note was found, but the command failed.";
    }
    if (std::any_of(result.problems.begin(), result.problems.end(), hides_waits)) {
        return "No waiting of note was found, but the trace's problems may hide some.";
    }
    if (devices && devices->parallel < acceptable_efficiency) {
        return "Nothing causes waits of 1% of the time, but the devices are underused: in "
               "transfers, between kernels, or before the first and after the last.";
    }
    if (devices || result.efficiency.overall.parallel >= acceptable_efficiency) {
        if (result.run.window) {
            return "In this window, nothing causes waits of 1% of the time.";
        }
        return result.run.is_snapshot ? "So far, nothing causes waits of 1% of the time." : healthy;
    }
    return "Nothing causes waits of 1% of the time. What is lost goes into the parallel runtime's "
           "own calls, into I/O, or into a lack of cores.";
}

bool is_part_of_diagnosis(const trace::Problem& problem) {
    return problem.kind == trace::ProblemKind::Deadlock ||
           problem.kind == trace::ProblemKind::BlockedAtEnd;
}

std::string diagnosis(const Result& result, bool coloured) {
    return Diagnosis(result, coloured).text();
}

}  // namespace waitscope::report
