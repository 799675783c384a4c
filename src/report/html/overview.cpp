#include <fmt/format.h>

#include "report/html/parts.h"
#include "report/phrases.h"
#include "report/terminal.h"
#include "report/words/standstill.h"
#include "report/words/stripped.h"
#include "report/words/user_patterns.h"

namespace waitscope::report {
namespace {

using profile::MetricId;

// In the order of reading.
std::vector<Card> cards_of(const analysis::Result& result, PageMetrics& metrics) {
    std::vector<Card> cards;
    const auto add = [&](const analysis::Finding& finding, size_t index, const std::string& badge,
                         const std::string& label) {
        const FindingWords words = words_for(result, finding);
        cards.push_back({finding, index, badge, words, metrics.add_finding(finding, words, label)});
    };
    for (const size_t index : order_of_reading(result)) {
        const std::string number = std::to_string(cards.size() + 1);
        add(result.findings[index], index, number, "Finding " + number);
    }
    if (result.shutdown) {
        add(*result.shutdown, result.findings.size(), "At shutdown", "Shutdown");
    }
    return cards;
}

// The kinds of time, each with the metric that has it without its waits.
void write_activities(JsonWriter& json, const profile::Profile& profile, PageMetrics& metrics) {
    json.array(profile.metrics.ids(), [&](MetricId id) {
        if (profile.metrics[id].parent == "execution"_metric || id == "overhead"_metric) {
            json.object([&] {
                json.key("kind").value(profile.metrics[id].name);
                json.key("metric").value(raw(metrics.without_waits(id)));
            });
        }
    });
}

void write_metric(JsonWriter& json, const profile::Metric& metric, double total,
                  const PageMetric& of_page = {}) {
    constexpr std::array folds = {"sum", "least", "greatest"};
    json.object([&] {
        json.key("name").value(metric.name);
        json.key("title").value(metric.title);
        json.key("explanation").value(metric.explanation);
        json.key("advice").value(metric.advice.text());
        json.key("sketch").value(metric.sketch);
        json.key("unit").value(metric.unit);
        write_index(json.key("parent"), metric.parent);
        json.key("isSummand").value(metric.relation == profile::Relation::Summand);
        json.key("isWait").value(metric.is_wait());
        json.key("fold").value(folds[static_cast<size_t>(metric.fold)]);
        json.key("total").value(total);
        json.key("focus").value(of_page.focus);
        write_index(json.key("pattern"), of_page.pattern);
    });
}

void write_metrics(JsonWriter& json, const profile::Profile& profile, const PageMetrics& metrics) {
    json.array([&] {
        for (const MetricId id : profile.metrics.ids()) {
            write_metric(json, profile.metrics[id], profile.total(id));
        }
        for (const PageMetric& metric : metrics.all()) {
            write_metric(json,
                         {.name = metric.name,
                          .unit = "s",
                          .parent = metric.parent,
                          .relation = profile::Relation::Summand,
                          .explanation = metric.explanation,
                          .title = metric.title},
                         metrics.total(metrics.id_of(metric)), metric);
        }
    });
}

// A group's times are those of its mean step.
void write_steps(JsonWriter& json, std::span<const StepGroup> groups) {
    json.array(groups, [&](const StepGroup& group) {
        const auto steps = static_cast<double>(group.steps);
        json.object([&] {
            json.key("first").value(group.first_step);
            json.key("count").value(group.steps);
            json.key("start").value(group.start);
            json.key("end").value(group.end);
            json.key("length").value(std::llround(static_cast<double>(group.length) / steps));
            json.key("waiting").value(std::llround(group.waiting / steps));
            json.key("imbalance").value(std::llround(group.imbalance / steps));
        });
    });
}

// Parallel efficiency and computation's share of all time stand side by side, and often differ.
std::string scope_of_efficiency(const analysis::Result& result) {
    const analysis::RunFacts& run = result.run;
    const double seconds = result.efficiency.seconds;
    std::vector<std::string> left_out;
    if (seconds > 0 && seconds < 0.995 * run.seconds) {
        left_out.push_back(fmt::format(
            "{} of {}", duration_phrase(run.seconds - seconds),
            run.paused_seconds > 0 ? "start-up, shutdown and pauses" : "start-up and shutdown"));
    }
    if (run.devices > 0) {
        left_out.emplace_back("the time of devices");
    }
    if (left_out.empty()) {
        return "It counts every rank for the whole run, also before its start and after its end.";
    }
    return fmt::format("It leaves out {}.", fmt::join(left_out, ", and "));
}

void write_facts(JsonWriter& json, const analysis::Result& result) {
    const analysis::RunFacts& run = result.run;
    json.object([&] {
        json.key("ranks").value(run.ranks);
        json.key("threads").value(run.threads);
        json.key("hosts").value(run.hosts);
        json.key("devices").value(run.devices);
        json.key("events").value(run.events);
        json.key("seconds").value(run.seconds);
        json.key("windowStart").value(run.window ? run.window->from : -1.0);
        json.key("isDifference").value(run.is_difference);
        json.key("allTime").value(run.is_difference ? 0 : result.all_time());
        json.key("serviceTime").value(run.service_seconds);
    });
}

void write_stacks(JsonWriter& json, const analysis::Result& result) {
    const StandstillWords words =
        result.standstill.is_hung ? words_for_standstill(result) : StandstillWords();
    json.object([&] {
        json.key("holders").value(words.holders);
        json.key("groups").array(words.groups, [&](const GroupWords& group) {
            json.object([&] {
                json.key("headline").value(group.headline);
                json.key("waitsFor").value(group.waits_for);
                json.key("stack").value(group.stack);
            });
        });
        json.key("others").value(words.others);
    });
}

}  // namespace

void write_overview(JsonWriter& json, const analysis::Result& result, const TraceParts& trace,
                    PageMetrics& metrics) {
    json.key("efficiency").object([&] {
        for (const auto& [name, value] : result.efficiency.figures()) {
            json.key(name).value(value);
        }
    });
    json.key("scopeOfEfficiency").value(scope_of_efficiency(result));
    write_facts(json.key("run"), result);
    std::vector<std::string> notes = result.run.notes;
    if (std::string stripped = note_on_stripped_files(result); !stripped.empty()) {
        notes.push_back(std::move(stripped));
    }
    json.key("notes").value(notes);
    json.key("problems").array(result.problems, [&](const trace::Problem& problem) {
        json.object([&] {
            json.key("message").value(problem.message());
            json.key("isHang").value(is_part_of_diagnosis(problem));
        });
    });
    write_stacks(json.key("standstill"), result);
    json.key("patterns").array(result.user_patterns, [&](const analysis::UserPattern& pattern) {
        const FindingWords words = words_for(result, pattern);
        json.object([&] {
            json.key("metric").value(result.profile.metrics[pattern.metric].name);
            json.key("headline").value(words.headline);
            json.key("place").value(words.waits_in);
            json.key("because").value(words.because);
            json.key("advice").value(words.advice);
        });
    });
    json.key("verdict").value(without_findings(result));
    write_steps(json.key("steps"), trace.steps);
    json.key("findings").array(cards_of(result, metrics), [&](const Card& card) {
        write_card(json, result, card, trace);
    });
    json.key("hasFindings").value(!result.findings.empty());
    write_activities(json.key("activities"), result.profile, metrics);
    write_metrics(json.key("metrics"), result.profile, metrics);
}

}  // namespace waitscope::report
