#include "report/words/finding_words.h"

#include <fmt/core.h>

#include <cctype>
#include <numeric>

#include "analysis/region_traits.h"
#include "analysis/tables/delays.h"
#include "base/file.h"
#include "base/text.h"
#include "report/phrases.h"
#include "report/words/sentences.h"

namespace waitscope::report {
namespace {

using analysis::Finding;
using analysis::FindingKind;
using analysis::Result;

std::string capitalised(std::string text) {
    text[0] = static_cast<char>(std::toupper(text[0]));
    return text;
}

// Otherwise its time is lost in the place itself, as in a transfer.
bool is_of_waits(const Subject& subject) {
    const profile::Metric& metric = subject.result.profile.metrics[subject.finding.metric];
    return metric.relation != profile::Relation::Summand ||
           subject.finding.metric == "service_idle"_metric ||
           subject.finding.metric == "omp_idle_threads"_metric ||
           subject.finding.kind == FindingKind::Device;
}

// " for rank 0". A location that has only itself to name names nobody.
std::string for_whom(const Subject& subject) {
    const Party& waiters = subject.parties.waiters;
    const Party& causers = subject.parties.causers;
    const bool are_same = subject.parties.are_same;
    const Finding& finding = subject.finding;
    if (finding.waited_for.empty()) {
        return "";
    }
    const bool stays_in_rank =
        subject.result.ranks_of(finding.waiters) == subject.result.ranks_of(finding.waited_for);
    if (stays_in_rank && waiters.is_device != causers.is_device) {
        return fmt::format(" for {} {}{}", waiters.either("its", "their"),
                           waiters.is_device ? "host" : "device", waiters.either("", "s"));
    }
    if (are_same && waiters.is_device && finding.metric != "device_collective_wait"_metric) {
        return " for another stream";
    }
    if (are_same) {
        return waiters.either("", " for each other");
    }
    return " for " + causers.name;
}

std::string_view lock_of(const Finding& finding) {
    if (finding.metric == "python_gil_wait"_metric) {
        return "the GIL";
    }
    return finding.metric == "omp_ordered_wait"_metric ? "an ordered section" : "a lock";
}

std::string headline(const Subject& subject) {
    const Finding& finding = subject.finding;
    const Party& waiters = subject.parties.waiters;
    const std::string total =
        fmt::format("{} ({} of all time)", duration_phrase(finding.seconds),
                    percent_phrase(finding.seconds / subject.result.all_time()));
    if (finding.metric == "omp_idle_threads"_metric) {
        return fmt::format("{} {} in serial code", waiters.does("idle"), total);
    }
    if (!is_of_waits(subject)) {
        return fmt::format("{} {} {}", waiters.does("lose"), total,
                           finding.kind == FindingKind::CpuContention
                               ? "for lack of a CPU"
                               : "inside " + subject.library());
    }
    if (finding.kind == FindingKind::Pipeline) {
        return fmt::format("{} work in turn, and wait {}", subject.parties.all.name, total);
    }
    if (finding.kind == FindingKind::Imbalance && subject.is_of_wakeups()) {
        return fmt::format("{} {} for the longest tasks", subject.parties.all.does("wait"), total);
    }
    if (finding.kind == FindingKind::Lock) {
        return fmt::format("{} {} for {}", subject.parties.all.does("wait"), total,
                           lock_of(finding));
    }
    if (finding.chained_seconds < 0.05 * finding.seconds || subject.parties.are_same) {
        return fmt::format("{} {}{}", waiters.does("wait"), total, for_whom(subject));
    }
    return fmt::format("{}{}, which costs {}", waiters.does("wait"), for_whom(subject), total);
}

std::string place_of_waits(const Subject& subject) {
    const Finding& finding = subject.finding;
    const profile::Profile& profile = subject.result.profile;
    if (profile.region_of(finding.wait_path).name == analysis::stream_idle_name) {
        return "";
    }
    std::string place = path_phrase(profile, finding.wait_path, item_columns);
    if (finding.wait_place) {
        place += fmt::format(", at {}:{}", Path(finding.wait_place->file).filename().string(),
                             finding.wait_place->line);
    }
    return finding.other_places > 0
               ? place + ", and in " + counted(finding.other_places, "other place")
               : place;
}

std::string pattern_of(const Subject& subject) {
    const Finding& finding = subject.finding;
    std::string text = subject.result.profile.metrics[finding.metric].title;
    if (!subject.result.run.is_profile) {
        text += ", " + counted(std::max<uint64_t>(1, finding.instances), "time");
    }
    if (finding.chained_seconds >= 0.05 * finding.seconds &&
        finding.kind != FindingKind::Pipeline) {
        text += fmt::format("; {} of the total are further waits that follow from these",
                            duration_phrase(finding.chained_seconds));
    }
    if (finding.passed_on_seconds >= 0.05 * finding.seconds &&
        !analysis::Delay::is_free(finding.metric)) {
        text += fmt::format(
            "; {} of the total are later waits for streams or helpers that it left idle",
            duration_phrase(finding.passed_on_seconds));
    }
    return text;
}

std::string timing_of(const Finding& finding) {
    switch (finding.timing) {
    case analysis::Timing::SetUp:
        return "in the set-up, so it matters less in a longer run";
    case analysis::Timing::EveryStep:
        return "in every step";
    case analysis::Timing::SomeSteps:
        return "in some of the steps";
    case analysis::Timing::Growing:
        return finding.growth > 0
                   ? fmt::format(
                         "more in each step: {} times as much in the last third as in the first",
                         ratio_phrase(finding.growth))
                   : "only in later steps, and more in each";
    case analysis::Timing::End:
        return "after the last step";
    default:
        return "";
    }
}

// Several callers without symbols have the same name.
std::vector<FindingWords::Part> contributions_by_name(const Subject& subject) {
    constexpr size_t columns = 48;
    const std::vector<analysis::Contribution>& all = subject.finding.contributions;
    std::vector<FindingWords::Part> named;
    for (size_t index = 0; index < all.size(); ++index) {
        const std::string name = work_phrase(subject.result.profile, all[index], columns);
        const auto same = std::ranges::find(named, name, &FindingWords::Part::name);
        FindingWords::Part& part =
            same != named.end() ? *same : named.emplace_back(FindingWords::Part{name});
        part.seconds += all[index].seconds;
        part.contributions.push_back(index);
    }
    std::ranges::stable_sort(named, std::greater<>(), &FindingWords::Part::seconds);
    return named;
}

// Their times are their parts of the finding's total.
std::vector<FindingWords::Part> parts_of(const Subject& subject) {
    constexpr size_t most_parts = 4;
    std::vector<FindingWords::Part> parts;
    if (subject.finding.contention) {
        return parts;
    }
    FindingWords::Part rest{"others"};
    for (FindingWords::Part& part : contributions_by_name(subject)) {
        if (parts.size() < most_parts && 50 * part.seconds >= subject.finding.seconds) {
            parts.push_back(std::move(part));
        } else {
            rest.seconds += part.seconds;
            std::ranges::copy(part.contributions, std::back_inserter(rest.contributions));
        }
    }
    if (50 * rest.seconds >= subject.finding.seconds) {
        parts.push_back(std::move(rest));
    }
    return parts;
}

}  // namespace

FindingWords words_for(const Result& result, const Finding& finding) {
    const Subject subject{result, finding, Parties(result, finding)};
    const bool has_waits = is_of_waits(subject) && finding.metric != "omp_idle_threads"_metric;
    return {capitalised(headline(subject)),
            has_waits ? place_of_waits(subject) : "",
            has_waits ? pattern_of(subject) : "",
            timing_of(finding),
            reason_for(subject),
            parts_of(subject),
            subject.has_one_function() && is_of_waits(subject),
            advice_for(subject),
            gain_of(subject),
            replays_of(subject)};
}

std::vector<size_t> order_of_reading(const Result& result) {
    std::vector<size_t> order(result.findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(), [&](size_t index) {
        return is_serious_contention(result, result.findings[index]);
    });
    return order;
}

}  // namespace waitscope::report
