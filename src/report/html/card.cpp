// A finding's card: its words, its evidence, and where its links lead.

#include <fstream>
#include <set>

#include "base/text.h"
#include "report/html/parts.h"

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

// The location that has most of a finding's time on a call path.
class LargestShare {
public:
    explicit LargestShare(profile::CallPathId path) : path_(path) {}

    void add(const std::vector<profile::Cell>& cells) {
        for (const profile::Cell& cell : cells) {
            if (cell.path == path_) {
                shares_[cell.location] += cell.value;
            }
        }
    }

    LocationId or_first_of(const std::vector<LocationId>& locations) const {
        if (shares_.empty()) {
            return locations.empty() ? LocationId{0} : locations.front();
        }
        return std::ranges::max_element(shares_, {}, [](const auto& entry) { return entry.second; })
            ->first;
    }

private:
    profile::CallPathId path_;
    std::map<LocationId, double> shares_;
};

LocationId main_waiter(const analysis::Finding& finding) {
    LargestShare largest(finding.wait_path);
    if (const auto& breakdown = finding.breakdown) {
        for (const auto& [pattern, cells] : breakdown->waits) {
            largest.add(cells);
        }
        largest.add(breakdown->own_losses);
        largest.add(breakdown->passed_on);
    }
    return largest.or_first_of(finding.waiters);
}

LocationId main_causer(const analysis::Finding& finding, const analysis::Cause& cause) {
    LargestShare largest(cause.path);
    if (const auto& breakdown = finding.breakdown) {
        std::ranges::for_each(breakdown->causes, [&](const auto& cells) { largest.add(cells); });
    }
    return largest.or_first_of(cause.locations);
}

// None if it lies on several, since one of them would show only a part of its figure.
profile::CallPathId only_path_of(const analysis::Finding& finding, const FindingWords::Part& part) {
    const profile::CallPathId path = finding.contributions[part.contributions.front()].path;
    for (const size_t contribution : part.contributions) {
        const auto is_elsewhere = [&](const profile::Cell& cell) { return cell.path != path; };
        if (finding.breakdown &&
            std::ranges::any_of(finding.breakdown->causes[contribution], is_elsewhere)) {
            return none<profile::CallPathId>;
        }
    }
    return path;
}

void write_place(JsonWriter& json, profile::MetricId metric, profile::CallPathId path,
                 LocationId location, const std::optional<analysis::SourcePlace>& source) {
    json.object([&] {
        json.key("metric").value(raw(metric));
        json.key("path").value(raw(path));
        json.key("location").value(raw(location));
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

// Those that do the cause's work, wait for it, or have the same place in their rank as a causer.
std::vector<LocationId> compared_locations(const profile::Profile& profile,
                                           const analysis::Finding& finding,
                                           const IdVector<LocationId, double>& work) {
    std::set<uint32_t> threads;
    std::set<trace::LocationKind> kinds;
    for (const LocationId causer : finding.waited_for) {
        threads.insert(profile.locations[causer].thread);
        kinds.insert(profile.locations[causer].kind);
    }
    std::vector<LocationId> compared;
    for (const LocationId id : work.ids()) {
        const profile::Location& location = profile.locations[id];
        const bool is_peer =
            threads.contains(location.thread) || std::ranges::binary_search(finding.waiters, id);
        if (work[id] > 0 || (is_peer && kinds.contains(location.kind))) {
            compared.push_back(id);
        }
    }
    return compared;
}

std::string bar_name(const profile::Profile& profile, std::span<const LocationId> compared,
                     LocationId id) {
    const profile::Location& location = profile.locations[id];
    const std::string rank = fmt::format("Rank {}", location.rank);
    if (location.kind != trace::LocationKind::Thread) {
        return rank + ", " + location.name;
    }
    const bool has_threads = std::ranges::any_of(
        compared, [&](LocationId other) { return profile.locations[other].thread > 0; });
    return has_threads ? fmt::format("{}, thread {}", rank, location.thread) : rank;
}

// With more locations than bars, a bar is that of the largest among several.
void write_bars(JsonWriter& json, const profile::Profile& profile, const analysis::Finding& finding,
                std::span<const LocationId> compared, const IdVector<LocationId, double>& work) {
    constexpr size_t most_bars = 128;
    const size_t per_bar = (compared.size() + most_bars - 1) / most_bars;
    json.key("perBar").value(per_bar);
    json.key("bars").array([&] {
        for (size_t first = 0; first < compared.size(); first += per_bar) {
            const LocationId largest = std::ranges::max(
                compared.subspan(first, std::min(per_bar, compared.size() - first)), {},
                [&](LocationId id) { return work[id]; });
            json.object([&] {
                json.key("location").value(raw(largest));
                json.key("name").value(bar_name(profile, compared, largest));
                json.key("seconds").rounded(work[largest]);
                json.key("isCauser").value(std::ranges::binary_search(finding.waited_for, largest));
            });
        }
    });
}

void write_evidence(JsonWriter& json, const profile::Profile& profile, const Card& card,
                    std::span<const StepGroup> steps) {
    IdVector<LocationId, double> work(profile.locations.size());
    for (const profile::Cell& cell : card.finding.breakdown.value().work) {
        work[cell.location] += cell.value;
    }
    const std::vector<LocationId> compared = compared_locations(profile, card.finding, work);
    const auto locations = static_cast<double>(compared.size());
    json.object([&] {
        json.key("metric").value(raw(card.metrics.work));
        write_bars(json, profile, card.finding, compared, work);
        json.key("steps").array(steps, [&](const StepGroup& group) {
            if (card.index < group.causes.size()) {
                const auto [most, all] = group.causes[card.index];
                const auto count = static_cast<Nanoseconds>(group.steps);
                json.tuple(most / count, std::llround(static_cast<double>(all) /
                                                      static_cast<double>(count) / locations));
            }
        });
    });
}

void write_words(JsonWriter& json, const FindingWords& words) {
    json.key("headline").value(words.headline);
    json.key("waitsIn").value(words.waits_in);
    json.key("pattern").value(words.pattern);
    json.key("when").value(words.when);
    json.key("because").value(words.because);
    json.key("advice").value(words.advice);
    json.key("gain").value(words.gain);
    json.key("replays").array(words.replays, [&](const FindingWords::Replay& replay) {
        json.object([&] {
            json.key("change").value(replay.change);
            json.key("gain").value(replay.gain);
        });
    });
}

void write_parts(JsonWriter& json, const Card& card) {
    json.key("parts").array([&] {
        for (size_t index = 0; index < card.words.parts.size(); ++index) {
            const FindingWords::Part& part = card.words.parts[index];
            json.object([&] {
                json.key("name").value(part.name);
                json.key("seconds").value(part.seconds);
                write_index(json.key("path"), only_path_of(card.finding, part));
                write_index(json.key("metric"), index < card.metrics.parts.size()
                                                    ? card.metrics.parts[index]
                                                    : none<profile::MetricId>);
            });
        }
    });
}

}  // namespace

void write_card(JsonWriter& json, const analysis::Result& result, const Card& card,
                const TraceParts& trace) {
    const analysis::Finding& finding = card.finding;
    const profile::Profile& profile = result.profile;
    const auto or_else = [](profile::MetricId own, profile::MetricId general) {
        return own != none<profile::MetricId> ? own : general;
    };
    json.object([&] {
        json.key("badge").value(card.badge);
        write_words(json, card.words);
        write_parts(json, card);
        json.key("metric").value(raw(finding.metric));
        json.key("seconds").value(finding.seconds);
        write_place(
            json.key("wait"), or_else(card.metrics.waits, finding.metric), finding.wait_path,
            main_waiter(finding),
            finding.wait_place ? finding.wait_place : source_of(profile, finding.wait_path));
        if (finding.cause) {
            write_place(json.key("cause"), or_else(card.metrics.causes, "time"_metric),
                        finding.cause->path, main_causer(finding, *finding.cause),
                        source_of(profile, finding.cause->path));
        }
        if (finding.breakdown && !finding.breakdown->work.empty()) {
            write_evidence(json.key("evidence"), profile, card, trace.steps);
        }
        json.key("worst").array(trace.worst_waits, [&](const WorstWait& worst) {
            if (worst.finding == card.index) {
                write_worst(json, worst);
            }
        });
    });
}

}  // namespace waitscope::report
