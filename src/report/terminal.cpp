#include "report/terminal.h"

#include <fmt/core.h>

#include <cctype>

#include "analysis/causes/delay_kind.h"
#include "analysis/region_traits.h"
#include "base/text.h"
#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using analysis::Finding;
using analysis::Result;
using Locations = std::vector<trace::LocationId>;

constexpr size_t most_findings = 5;
constexpr size_t item_columns = 64;
constexpr double acceptable_efficiency = 0.8;

std::string capitalised(std::string text) {
    text[0] = static_cast<char>(std::toupper(text[0]));
    return text;
}

class Diagnosis {
public:
    Diagnosis(const Result& result, bool coloured)
        : result_(result),
          page_(coloured),
          all_time_(result.profile.total("time"_metric) +
                    result.profile.total("omp_idle_threads"_metric) - result.run.paused_seconds) {}

    std::string text() {
        bool has_hung = false;
        for (const trace::Problem& problem : result_.problems) {
            if (is_part_of_diagnosis(problem)) {
                page_.paragraph(problem.message(), Style::Bad);
                page_.blank_line();
                has_hung = true;
            }
        }
        write_run();
        write_clocks();
        write_throttled();
        if (result_.run.is_summary) {
            write_summary();
        } else if (result_.findings.empty() && !has_hung) {
            write_all_clear();
        }
        const size_t shown = std::min(result_.findings.size(), most_findings);
        for (size_t index = 0; index < shown; ++index) {
            write_finding(result_.findings[index], fmt::format("{}. ", index + 1));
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
        return page_.text();
    }

private:
    void write_run() {
        const analysis::RunFacts& run = result_.run;
        std::string size = counted(run.ranks, "rank");
        size += run.threads > run.ranks ? " with " + counted(run.threads, "thread") : "";
        size += run.hosts > 1 ? " on " + counted(run.hosts, "host") : "";
        const auto percent = [](double fraction) { return fmt::format("{:.0f}%", 100 * fraction); };
        const analysis::Factors& factors = result_.efficiency.overall;
        page_.paragraph(
            fmt::format("{}, {}. Parallel efficiency {}: load balance {}, communication {}.", size,
                        duration_phrase(run.seconds), percent(factors.parallel),
                        percent(factors.load_balance), percent(factors.communication)));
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
        page_.paragraph("A summary shows no waits, only where the time goes:");
        for (size_t index = 0;
             index < std::min(times.size(), most_paths) && times[index].first >= 0.01 * all_time_;
             ++index) {
            page_.item(percent_phrase(times[index].first / all_time_),
                       path_phrase(profile, times[index].second, item_columns));
        }
    }

    // Only a whole trace of an efficient run is called healthy.
    void write_all_clear() {
        const auto hides_waits = [](const trace::Problem& problem) {
            return problem.kind <= trace::ProblemKind::MissingRecords;
        };
        page_.blank_line();
        if (std::any_of(result_.problems.begin(), result_.problems.end(), hides_waits)) {
            page_.paragraph(
                "No waiting of note was found, but the trace's problems may hide some.");
        } else if (result_.efficiency.overall.parallel >= acceptable_efficiency) {
            page_.paragraph("The run is healthy: nothing causes waits of 1% of its time.",
                            Style::Good);
        } else {
            page_.paragraph(
                "Nothing causes waits of 1% of the time. What is lost goes into the parallel "
                "runtime's own calls and "
                "transfers: try fewer and larger ones.");
        }
    }

    // Threads are named where they wait for each other.
    std::string name_of(const Locations& locations, bool as_threads) const {
        const std::vector<uint32_t> ranks = result_.ranks_of(locations);
        if (!as_threads || ranks.size() != 1) {
            return (as_threads ? "threads of " : "") + rank_ranges(ranks);
        }
        std::vector<uint32_t> threads;
        for (const trace::LocationId location : locations) {
            threads.push_back(result_.profile.locations[location].thread);
        }
        const std::string of_rank = result_.run.ranks > 1 ? " of " + rank_ranges(ranks) : "";
        return number_ranges("thread", threads) + of_rank;
    }

    static bool is_among_threads(const Finding& finding) {
        return analysis::is_among_threads(analysis::delay_kind_of(finding.metric));
    }

    bool is_one(const Locations& locations, bool as_threads) const {
        return (as_threads ? locations.size() : result_.ranks_of(locations).size()) == 1;
    }

    std::string headline(const Finding& finding) const {
        const bool threads = is_among_threads(finding);
        const std::string waiters = name_of(finding.waiters, threads);
        const std::string causers = name_of(finding.waited_for, threads);
        const bool alone = is_one(finding.waiters, threads);
        const std::string share = percent_phrase(finding.seconds / all_time_) + " of all time";
        const std::string subject = fmt::format("{} wait{}", waiters, alone ? "s" : "");
        const std::string object = waiters == causers && !alone ? "each other" : causers;
        if (finding.metric == "omp_idle_threads"_metric) {
            return fmt::format("{} idle{} {} ({}) in serial code", waiters, alone ? "s" : "",
                               duration_phrase(finding.seconds), share);
        }
        if (finding.chained_seconds < 0.05 * finding.seconds) {
            return fmt::format("{} {} ({}) for {}", subject, duration_phrase(finding.seconds),
                               share, object);
        }
        return fmt::format("{} {} for {}, and chains of waits add {} ({})", subject,
                           duration_phrase(finding.seconds - finding.chained_seconds), object,
                           duration_phrase(finding.chained_seconds), share);
    }

    std::string work_of(const analysis::Cause& cause) const {
        const profile::Profile& profile = result_.profile;
        const bool is_program = profile.paths[cause.path].parent == none<profile::CallPathId> &&
                                profile.region_of(cause.path).role == trace::RegionRole::Artificial;
        const std::string where = path_phrase(profile, cause.path, item_columns);
        if (cause.includes_callees) {
            return "functions under " + where;
        }
        return is_program ? where + "'s own code" : where;
    }

    std::string because(const Finding& finding) const {
        if (!finding.cause) {
            return "no extra work explains it; the two sides were out of step already";
        }
        const analysis::Cause& cause = *finding.cause;
        const bool threads = is_among_threads(finding);
        const std::string who = name_of(cause.locations, threads);
        const char* verb_ending = is_one(cause.locations, threads) ? "s" : "";
        const double direct = finding.seconds - finding.chained_seconds;
        if (finding.metric == "omp_idle_threads"_metric) {
            return fmt::format("the master thread alone spends {} in {}",
                               duration_phrase(cause.extra_seconds), work_of(cause));
        }
        if (analysis::delay_kind_of(finding.metric) == analysis::DelayKind::Thread) {
            return fmt::format("{} keep{} them waiting while in {}", who, verb_ending,
                               work_of(cause));
        }
        if (4 * cause.extra_seconds * static_cast<double>(finding.waiters.size()) < direct) {
            return fmt::format("now one, now another of them takes longer in {}", work_of(cause));
        }
        return fmt::format("{} spend{} {} longer in {}", who, verb_ending,
                           duration_phrase(cause.extra_seconds), work_of(cause));
    }

    std::string basis_of(const Finding& finding) const {
        if (!finding.cause) {
            return "";
        }
        const trace::Region& region = result_.profile.region_of(finding.cause->path);
        if (analysis::traits_of(region).nature == analysis::Nature::OffCpu &&
            !finding.cause->is_sampled) {
            return ", off the CPU";
        }
        return finding.cause->is_sampled ? " (by samples)" : "";
    }

    void write_finding(const Finding& finding, const std::string& lead) {
        page_.blank_line();
        page_.paragraph(capitalised(headline(finding)), Style::Strong, lead);
        if (finding.metric != "omp_idle_threads"_metric) {
            const std::string elsewhere =
                finding.other_places > 0
                    ? ", and in " + counted(finding.other_places, "other place")
                    : "";
            page_.item("waits in",
                       path_phrase(result_.profile, finding.wait_path, item_columns) + elsewhere);
            page_.item("pattern",
                       fmt::format("{}, {}", profile::spec_of(finding.metric).title,
                                   counted(std::max<uint64_t>(1, finding.instances), "time")));
        }
        page_.item("because", because(finding) + basis_of(finding));
        page_.item("try", finding.advice);
        if (finding.cause && finding.cause->saving > 0.001 * result_.run.seconds &&
            analysis::delay_kind_of(finding.metric) != analysis::DelayKind::Thread) {
            page_.item("to gain", fmt::format("up to {} of run time, by balancing it",
                                              duration_phrase(finding.cause->saving)));
        }
    }

    const Result& result_;
    Page page_;
    double all_time_;
};

}  // namespace

bool is_part_of_diagnosis(const trace::Problem& problem) {
    return problem.kind == trace::ProblemKind::Deadlock ||
           problem.kind == trace::ProblemKind::BlockedAtEnd;
}

std::string diagnosis(const Result& result, bool coloured) {
    return Diagnosis(result, coloured).text();
}

}  // namespace waitscope::report
