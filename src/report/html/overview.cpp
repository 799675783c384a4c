#include <fstream>

#include "base/text.h"
#include "report/html/parts.h"
#include "report/terminal.h"
#include "report/timeline/instances.h"
#include "report/words/finding_words.h"
#include "report/words/standstill.h"
#include "report/words/stripped.h"
#include "report/words/user_patterns.h"

namespace waitscope::report {
namespace {

// A trace may name any file, and the page is mailed: only sources are quoted.
std::vector<std::string> quote_source(const analysis::SourcePlace& place) {
    constexpr size_t most_lines = 8;
    constexpr size_t longest_line = 160;
    std::error_code error;
    const Path file = std::filesystem::canonical(place.file, error);
    const bool is_source =
        is_any(lower_case(file.extension().string()),
               {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".cu", ".cuh", ".hip", ".cl",
                ".f", ".f77", ".f90", ".f95", ".f03", ".f08", ".py"});
    std::vector<std::string> lines;
    if (is_source && place.line > 0 && std::filesystem::is_regular_file(file, error)) {
        std::ifstream source(file);
        std::string line;
        for (uint32_t number = 1; lines.size() < most_lines && std::getline(source, line);
             ++number) {
            if (number >= place.line) {
                lines.push_back(line.substr(0, std::min(line.find('\r'), longest_line)));
            }
        }
    }
    return lines;
}

// The head of the innermost of the user's own regions on the path.
std::optional<analysis::SourcePlace> source_of(const profile::Profile& profile,
                                               profile::CallPathId path) {
    for (; path != none<profile::CallPathId>; path = profile.paths[path].parent) {
        if (const trace::Region& region = profile.region_of(path);
            region.line > 0 && !region.file.empty()) {
            return analysis::SourcePlace{region.file, region.line};
        }
    }
    return std::nullopt;
}

void write_place(JsonWriter& json, profile::CallPathId path,
                 const std::vector<LocationId>& locations,
                 const std::optional<analysis::SourcePlace>& source) {
    json.object([&] {
        json.key("path").value(raw(path));
        json.key("location").value(locations.empty() ? 0 : raw(locations.front()));
        if (!source) {
            json.key("source").value(nullptr);
            return;
        }
        json.key("source").object([&] {
            json.key("file").value(source->file);
            json.key("line").value(source->line);
            json.key("lines").value(quote_source(*source));
        });
    });
}

void write_worst(JsonWriter& json, const WorstWait& worst) {
    json.object([&] {
        json.key("location").value(raw(worst.location));
        json.key("start").value(worst.wait.start);
        json.key("end").value(worst.wait.end);
        json.key("since").value(worst.since);
        json.key("chain").array(worst.chain,
                                [&](LocationId location) { json.value(raw(location)); });
    });
}

void write_card(JsonWriter& json, const analysis::Result& result, const analysis::Finding& finding,
                size_t number, std::span<const WorstWait> worst_waits) {
    const FindingWords words = words_for(result, finding);
    json.object([&] {
        json.key("headline").value(words.headline);
        json.key("waitsIn").value(words.waits_in);
        json.key("pattern").value(words.pattern);
        json.key("when").value(words.when);
        json.key("because").value(words.because);
        json.key("parts").array(
            words.parts, [&](const FindingWords::Part& part) { json.tuple(part.time, part.name); });
        json.key("advice").value(words.advice);
        json.key("gain").value(words.gain);
        json.key("metric").value(raw(finding.metric));
        json.key("seconds").value(finding.seconds);
        write_place(
            json.key("wait"), finding.wait_path, finding.waiters,
            finding.wait_place ? finding.wait_place : source_of(result.profile, finding.wait_path));
        if (finding.cause) {
            write_place(json.key("cause"), finding.cause->path, finding.cause->locations,
                        source_of(result.profile, finding.cause->path));
        }
        json.key("worst").array(worst_waits, [&](const WorstWait& worst) {
            if (worst.finding == number) {
                write_worst(json, worst);
            }
        });
    });
}

double total_of_services(const analysis::Result& result, profile::MetricId metric) {
    double total = 0;
    if (!result.run.services.empty()) {
        for (const profile::Cell& cell : result.profile.cells(metric)) {
            total +=
                std::ranges::binary_search(result.run.services, cell.location) ? cell.value : 0;
        }
    }
    return total;
}

void write_metric_facts(JsonWriter& json, const analysis::Result& result, profile::MetricId id) {
    const profile::Profile& profile = result.profile;
    constexpr std::array folds = {"sum", "least", "greatest"};
    const profile::Metric& metric = profile.metrics[id];

    json.object([&] {
        json.key("name").value(metric.name);
        json.key("title").value(metric.title);
        json.key("explanation").value(metric.explanation);
        json.key("advice").value(metric.advice.text());
        json.key("sketch").value(metric.sketch);
        json.key("unit").value(metric.unit);
        json.key("parent").value(metric.parent == none<profile::MetricId> ? -1
                                                                          : raw(metric.parent));
        json.key("isSummand").value(metric.relation == profile::Relation::Summand);
        json.key("isWait").value(metric.is_wait());
        json.key("fold").value(folds[static_cast<size_t>(metric.fold)]);
        json.key("total").value(profile.total(id));
        json.key("ofServices").value(total_of_services(result, id));
    });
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
        json.key("allTime").value(run.is_difference ? 0 : result.all_time());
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

void write_overview(JsonWriter& json, const analysis::Result& result,
                    std::span<const WorstWait> worst_waits) {
    json.key("efficiency").object([&] {
        for (const auto& [name, value] : result.efficiency.figures()) {
            json.key(name).value(value);
        }
    });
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
    json.key("metrics").array(result.profile.metrics.ids(),
                              [&](profile::MetricId id) { write_metric_facts(json, result, id); });
    json.key("findings").array(order_of_reading(result), [&](size_t number) {
        write_card(json, result, result.findings[number], number, worst_waits);
    });
    if (result.shutdown) {
        write_card(json.key("shutdown"), result, *result.shutdown, result.findings.size(),
                   worst_waits);
    }
}

}  // namespace waitscope::report
