#include "report/json.h"

namespace waitscope::report {
namespace {

using analysis::Result;
using profile::Profile;

constexpr int format_version = 1;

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
    });
}

void write_structure(JsonWriter& json, const Profile& profile) {
    write_objects(json, "locations", profile.locations, [&](const profile::Location& location) {
        json.key("rank").value(location.rank);
        json.key("thread").value(location.thread);
        json.key("kind").value(name_of(location.kind));
        json.key("name").value(location.name);
        json.key("host").value(location.host);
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

void write_findings(JsonWriter& json, const Result& result) {
    write_objects(json, "findings", result.findings, [&](const analysis::Finding& finding) {
        json.key("metric").value(result.profile.metrics[finding.metric].name);
        json.key("seconds").value(finding.seconds);
        json.key("instances").value(finding.instances);
        json.key("advice").value(finding.advice);
        json.key("wait").object([&] {
            write_index(json.key("callpath"), finding.wait_path);
            json.key("ranks").value(finding.waiting_ranks);
        });
        json.key("cause").object([&] {
            json.key("callpath").value(nullptr);
            json.key("ranks").value(finding.causing_ranks);
        });
    });
}

}  // namespace

void write_json(const Result& result, const Sink& sink) {
    JsonWriter json(sink);
    json.object([&] {
        json.key("format").value(format_version);
        json.key("patterns").value(result.patterns == analysis::Patterns::All ? "all" : "scalasca");
        write_run(json, result.run);
        write_structure(json, result.profile);
        write_metrics(json, result);
        write_findings(json, result);
        write_objects(json, "problems", result.problems, [&](const trace::Problem& problem) {
            json.key("kind").value(trace::name_of(problem.kind));
            json.key("count").value(problem.count);
            json.key("message").value(problem.message());
        });
    });
    json.finish();
}

}  // namespace waitscope::report
