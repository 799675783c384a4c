#include "report/json.h"
#include "report/words/finding_words.h"

namespace waitscope::report {
namespace {

using analysis::Result;
using profile::Profile;

constexpr int format_version = 1;

void write_index(JsonWriter& json, profile::CallPathId path) {
    if (path == none<profile::CallPathId>) {
        json.value(nullptr);
    } else {
        json.value(raw(path));
    }
}

// An array with an object on each line.
template <class Range, class WriteMembers>
void write_objects(JsonWriter& json, std::string_view key, const Range& items,
                   WriteMembers&& write_members) {
    json.new_line();
    json.key(key).array(items, [&](const auto& item) {
        json.new_line();
        json.object([&] { write_members(item); });
    });
}

void write_run(JsonWriter& json, const analysis::RunFacts& run) {
    json.new_line();
    json.key("run").object([&] {
        json.key("seconds").value(run.seconds);
        json.key("events").value(run.events);
        json.key("samples").value(run.samples);
        json.key("summary").value(run.is_summary);
        if (run.window) {
            json.key("window").tuple(run.window->from, run.window->to);
        }
        json.key("throttled").array(run.throttled, [&](const std::string& name) {
            json.value(name);
        });
        json.key("notes").array(run.notes, [&](const std::string& note) { json.value(note); });
    });
}

void write_structure(JsonWriter& json, const Profile& profile) {
    write_objects(json, "locations", profile.locations, [&](const profile::Location& location) {
        json.key("rank").value(location.rank);
        json.key("thread").value(location.thread);
        json.key("kind").value(name_of(location.kind));
        json.key("name").value(location.name);
        json.key("host").value(location.host);
        if (location.parent != none<trace::ProcessId>) {
            json.key("worker_of").value(raw(location.parent));
        }
        if (location.device != none<trace::DeviceId>) {
            json.key("device").value(profile.devices[location.device].title());
        }
    });
    write_objects(json, "callpaths", profile.paths, [&](const profile::CallPath& path) {
        const trace::Region& region = profile.regions[path.region];
        write_index(json.key("parent"), path.parent);
        json.key("region").value(region.name);
        json.key("file").value(region.file);
        json.key("line").value(region.line);
    });
}

void write_metric(JsonWriter& json, const Profile& profile, profile::MetricId id) {
    const profile::Metric& metric = profile.metrics[id];
    json.key("unit").value(metric.unit);
    if (metric.parent == none<profile::MetricId>) {
        json.key("parent").value(nullptr);
    } else {
        json.key("parent").value(profile.metrics[metric.parent].name);
    }
    json.key("known").value(metric.is_held);
    json.key("total").value(profile.total(id));
    json.key("values").array(profile.cells(id), [&](const profile::Cell& cell) {
        json.tuple(raw(cell.path), raw(cell.location), cell.value);
    });
}

void write_metrics(JsonWriter& json, const Result& result) {
    const Profile& profile = result.profile;
    json.new_line();
    json.key("metrics").object([&] {
        for (const profile::MetricId id : profile.metrics.ids()) {
            json.new_line();
            json.key(profile.metrics[id].name).object([&] { write_metric(json, profile, id); });
        }
    });
}

void write_optional(JsonWriter& json, const std::optional<double>& number) {
    if (number) {
        json.value(*number);
    } else {
        json.value(nullptr);
    }
}

void write_efficiency(JsonWriter& json, const analysis::Efficiency& efficiency) {
    json.new_line();
    json.key("efficiency").object([&] {
        for (const auto& [name, value] : efficiency.figures()) {
            json.key(name).value(value);
        }
    });
}

void write_compared(JsonWriter& json, std::string_view key, const analysis::ComparedRun& side) {
    json.new_line();
    json.key(key).object([&] {
        json.key("seconds").value(side.run.seconds);
        json.key("ranks").value(side.run.ranks);
        json.key("threads").value(side.run.threads);
        write_efficiency(json, side.efficiency);
    });
}

void write_clocks(JsonWriter& json, const analysis::ClockFacts& clocks) {
    json.new_line();
    json.key("clocks").object([&] {
        json.key("violations").value(clocks.violations);
        json.key("remaining").value(clocks.remaining);
        json.key("largest_shift").value(clocks.largest_shift);
        write_optional(json.key("uncertainty"), clocks.uncertainty);
    });
}

void write_statistics(JsonWriter& json, const Result& result) {
    write_objects(
        json, "statistics", result.statistics, [&](const analysis::PatternStatistics& pattern) {
            json.key("metric").value(result.profile.metrics[pattern.metric].name);
            json.key("count").value(pattern.count);
            json.key("median").value(pattern.median);
            json.key("maximum").value(pattern.maximum);
            write_objects(json, "worst", pattern.worst, [&](const analysis::Instance& instance) {
                json.key("seconds").value(instance.seconds);
                json.key("callpath").value(raw(instance.path));
                json.key("location").value(raw(instance.location));
                json.key("start").value(instance.start);
                json.key("end").value(instance.end);
            });
        });
}

void write_whereabouts(JsonWriter& json, const Result& result, profile::CallPathId path,
                       const std::vector<trace::LocationId>& locations) {
    write_index(json.key("callpath"), path);
    json.key("ranks").value(result.ranks_of(locations));
    json.key("locations").array(locations, [&](trace::LocationId location) {
        json.value(raw(location));
    });
}

void write_finding(JsonWriter& json, const Result& result, const analysis::Finding& finding) {
    json.key("kind").value(analysis::name_of(finding.kind));
    json.key("metric").value(result.profile.metrics[finding.metric].name);
    json.key("seconds").value(finding.seconds);
    json.key("chained_seconds").value(finding.chained_seconds);
    json.key("instances").value(finding.instances);
    json.key("advice").value(words_for(result, finding).advice);
    write_optional(json.key("gain_seconds"), finding.gain);
    json.key("timing").value(analysis::name_of(finding.timing));
    json.key("contributions").array(finding.contributions, [&](const analysis::Contribution& part) {
        json.object([&] {
            json.key("callpath").value(raw(part.path));
            json.key("seconds").value(part.seconds);
            if (part.callee != none<profile::CallPathId>) {
                json.key("callee").value(raw(part.callee));
            }
        });
    });
    json.key("wait").object([&] {
        write_whereabouts(json, result, finding.wait_path, finding.waiters);
        if (finding.wait_place) {
            json.key("file").value(finding.wait_place->file);
            json.key("line").value(finding.wait_place->line);
        }
    });
    if (!finding.cause) {
        json.key("cause").value(nullptr);
        return;
    }
    json.key("cause").object([&] {
        write_whereabouts(json, result, finding.cause->path, finding.cause->locations);
        json.key("extra_seconds").value(finding.cause->extra_seconds);
        json.key("sampled").value(finding.cause->is_sampled);
    });
}

void write_steps(JsonWriter& json, const std::optional<analysis::StepFacts>& steps) {
    json.new_line();
    if (!steps) {
        json.key("steps").value(nullptr);
        return;
    }
    json.key("steps").object([&] {
        json.key("count").value(steps->count);
        json.key("seconds").value(steps->seconds);
        json.key("callpath").value(raw(steps->path));
    });
}

void write_findings(JsonWriter& json, const Result& result) {
    write_objects(json, "findings", result.findings,
                  [&](const analysis::Finding& finding) { write_finding(json, result, finding); });
    if (result.shutdown) {
        json.key("shutdown").object([&] { write_finding(json, result, *result.shutdown); });
    } else {
        json.key("shutdown").value(nullptr);
    }
}

}  // namespace

std::string_view name_of(trace::LocationKind kind) {
    switch (kind) {
    case trace::LocationKind::Stream:
        return "stream";
    case trace::LocationKind::Metric:
        return "metric";
    default:
        return "thread";
    }
}

void write_problems(JsonWriter& json, const Result& result) {
    write_objects(json, "problems", result.problems, [&](const trace::Problem& problem) {
        json.key("kind").value(trace::name_of(problem.kind));
        json.key("count").value(problem.count);
        json.key("message").value(problem.message());
    });
}

void write_json(const Result& result, const Sink& sink) {
    JsonWriter json(sink);
    json.object([&] {
        json.key("format").value(format_version);
        json.key("patterns").value(result.patterns == analysis::Patterns::All ? "all" : "scalasca");
        write_run(json, result.run);
        write_structure(json, result.profile);
        write_metrics(json, result);
        write_efficiency(json, result.efficiency);
        if (!result.compared.empty()) {
            write_compared(json, "before", result.compared.front());
            write_compared(json, "after", result.compared.back());
        }
        write_clocks(json, result.clocks);
        write_statistics(json, result);
        write_steps(json, result.steps);
        write_findings(json, result);
        write_problems(json, result);
    });
    json.finish();
}

}  // namespace waitscope::report
