#include "report/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using analysis::Result;
using profile::CallPathId;
using profile::MetricId;

constexpr size_t most_changes = 5;
constexpr size_t path_columns = 68;
// Runs of one program differ by about this much.
constexpr double notable_change = 0.02;

struct Change {
    MetricId metric;
    CallPathId path;
    double seconds[2] = {};

    double size() const { return std::abs(seconds[1] - seconds[0]); }
};

class Comparison {
public:
    Comparison(const Result& before, const Result& after, bool coloured)
        : runs_{&before, &after}, page_(coloured) {}

    std::string text() {
        write_verdict();
        write_efficiency();
        const bool has_waits = !runs_[0]->run.is_summary && !runs_[1]->run.is_summary;
        if (has_waits) {
            write_changes("Waits", changes_of(waits()));
        }
        write_changes("Call paths", changes_of({"time"_metric}));
        write_added_times();
        if (!has_waits) {
            page_.blank_line();
            page_.paragraph("Waits are not compared, since one of the two holds none.",
                            Style::Faint);
        }
        return page_.text();
    }

private:
    void write_verdict() {
        const analysis::RunFacts& before = runs_[0]->run;
        const analysis::RunFacts& after = runs_[1]->run;
        const double change = before.seconds > 0 ? after.seconds / before.seconds - 1 : 0;
        const std::string times = fmt::format("{} -> {}", duration_phrase(before.seconds),
                                              duration_phrase(after.seconds));
        if (std::abs(change) < notable_change) {
            page_.paragraph(fmt::format("The run takes about as long: {}.", times), Style::Strong);
        } else {
            page_.paragraph(
                fmt::format("The run takes {} {}: {}.", percent_phrase(std::abs(change)),
                            change < 0 ? "less time" : "longer", times),
                change < 0 ? Style::Good : Style::Bad);
        }
        if (before.ranks != after.ranks || before.threads != after.threads) {
            page_.paragraph(
                fmt::format("It went from {} with {} to {} with {}, and the threads' time from {} "
                            "to {} in all.",
                            counted(before.ranks, "rank"), counted(before.threads, "thread"),
                            counted(after.ranks, "rank"), counted(after.threads, "thread"),
                            duration_phrase(before.seconds * before.threads),
                            duration_phrase(after.seconds * after.threads)));
            page_.paragraph(
                "A mean over more threads hides serial work. `waitscope scale` goes by the "
                "critical path.",
                Style::Faint);
        }
    }

    void write_efficiency() {
        const analysis::Efficiency& before = runs_[0]->efficiency;
        const analysis::Efficiency& after = runs_[1]->efficiency;
        const auto both = [](double first, double second) {
            return fmt::format("{:.0f}% -> {:.0f}%", 100 * first, 100 * second);
        };
        page_.paragraph(
            fmt::format("Parallel efficiency {}: load balance {}, communication {}.",
                        both(before.overall.parallel, after.overall.parallel),
                        both(before.overall.load_balance, after.overall.load_balance),
                        both(before.overall.communication, after.overall.communication)));
        if (before.devices && after.devices) {
            page_.paragraph(fmt::format("Device efficiency {}.",
                                        both(before.devices->parallel, after.devices->parallel)));
        }
    }

    // Those of users' patterns, which come back from a .cubex file as plain metrics.
    void write_added_times() {
        const profile::Profile& before = runs_[0]->profile;
        const profile::Profile& after = runs_[1]->profile;
        for (const MetricId id : before.metrics.ids()) {
            const profile::Metric& metric = before.metrics[id];
            if (raw(id) >= profile::built_in_metric_count && metric.unit == "s" &&
                metric.parent == none<MetricId> && metric.is_held && after.metrics[id].is_held &&
                !metric.name.starts_with("delay_")) {
                page_.blank_line();
                page_.paragraph(fmt::format("{} ({}): {} -> {}", metric.title, metric.name,
                                            duration_phrase(before.total(id)),
                                            duration_phrase(after.total(id))));
            }
        }
    }

    std::vector<MetricId> waits() const {
        std::vector<MetricId> metrics;
        for (const MetricId id : runs_[0]->profile.metrics.ids()) {
            const auto is_held = [&](const Result* run) {
                return run->profile.metrics[id].is_held;
            };
            if ((runs_[0]->profile.metrics[id].is_wait() || id == "omp_idle_threads"_metric) &&
                is_held(runs_[0]) && is_held(runs_[1])) {
                metrics.push_back(id);
            }
        }
        return metrics;
    }

    // For each thread, so that runs of different sizes compare.
    std::vector<Change> changes_of(const std::vector<MetricId>& metrics) const {
        std::map<std::pair<MetricId, CallPathId>, Change> places;
        for (size_t side = 0; side < 2; ++side) {
            for (const MetricId metric : metrics) {
                for (const profile::Cell& cell : runs_[side]->profile.cells(metric)) {
                    Change& change =
                        places.try_emplace({metric, cell.path}, Change{metric, cell.path})
                            .first->second;
                    change.seconds[side] += cell.value / std::max(1U, runs_[side]->run.threads);
                }
            }
        }
        std::vector<Change> changes;
        for (const auto& [place, change] : places) {
            if (change.size() >
                notable_change / 4 * std::max(runs_[0]->run.seconds, runs_[1]->run.seconds)) {
                changes.push_back(change);
            }
        }
        std::stable_sort(changes.begin(), changes.end(),
                         [](const Change& a, const Change& b) { return a.size() > b.size(); });
        changes.resize(std::min(changes.size(), most_changes));
        return changes;
    }

    void write_changes(const std::string& what, const std::vector<Change>& changes) {
        page_.blank_line();
        page_.paragraph(what + (changes.empty() ? ": none moved by 0.5% of the run."
                                                : " that moved most, in time for each thread:"),
                        Style::Strong);
        const profile::Profile& profile = runs_[0]->profile;
        for (const auto& [metric, path, seconds] : changes) {
            const bool is_better = seconds[1] < seconds[0];
            const std::string lead =
                fmt::format("{:>9}  ", (is_better ? "-" : "+") +
                                           duration_phrase(std::abs(seconds[1] - seconds[0])));
            const std::string pattern =
                metric == "time"_metric ? "" : profile.metrics[metric].title + ", ";
            const char* gone = metric != "time"_metric && seconds[1] < 0.1 * seconds[0]
                                   ? (seconds[1] > 0 ? ", nearly gone" : ", gone")
                                   : "";
            page_.paragraph(fmt::format("{}{} -> {}{}", pattern, duration_phrase(seconds[0]),
                                        duration_phrase(seconds[1]), gone),
                            Style::Plain, lead, is_better ? Style::Good : Style::Bad);
            page_.paragraph(path_phrase(profile, path, path_columns), Style::Faint,
                            std::string(lead.size(), ' '));
        }
    }

    const Result* runs_[2];
    Page page_;
};

}  // namespace

std::string comparison(const Result& before, const Result& after, bool coloured) {
    return Comparison(before, after, coloured).text();
}

}  // namespace waitscope::report
