#include <utility>

#include "analysis/region_traits.h"
#include "report/html/parts.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

std::string_view kind_of(const trace::Region& region) {
    using trace::Paradigm;
    switch (region.paradigm) {
    case Paradigm::Mpi:
        return "mpi";
    case Paradigm::OpenMp:
    case Paradigm::Pthread:
        return "threads";
    case Paradigm::Cuda:
    case Paradigm::OpenCl:
    case Paradigm::Hip:
    case Paradigm::OpenAcc:
        return "device";
    default:
        return "user";
    }
}

template <class Regions>
void write_regions(JsonWriter& json, const analysis::Result& result, const Regions& regions) {
    json.key("regions").array(regions, [&](const trace::Region& region) {
        json.object([&] {
            json.key("name").value(region.name);
            json.key("short").value(short_name(region.name));
            json.key("kind").value(kind_of(region));
            json.key("isWork").value(analysis::is_work(analysis::traits_of(region)));
            json.key("isSampled").value(result.is_sampled(region));
            json.key("file").value(region.file);
            json.key("line").value(region.line);
        });
    });
}

// In columns, which compress far better than rows.
void write_cells(JsonWriter& json, const std::vector<profile::Cell>& cells) {
    json.object([&] {
        uint32_t last = 0;
        json.key("steps").array(cells, [&](const profile::Cell& cell) {
            json.value(raw(cell.location) - std::exchange(last, raw(cell.location)));
        });
        json.key("paths").array(cells,
                                [&](const profile::Cell& cell) { json.value(raw(cell.path)); });
        json.key("values").array(cells,
                                 [&](const profile::Cell& cell) { json.rounded(cell.value); });
    });
}

}  // namespace

void write_structure_part(JsonWriter& json, const analysis::Result& result) {
    const profile::Profile& profile = result.profile;
    write_regions(json, result, profile.regions);
    json.key("paths").array(profile.paths, [&](const profile::CallPath& path) {
        json.tuple(path.parent == none<profile::CallPathId> ? -1 : int64_t{raw(path.parent)},
                   raw(path.region));
    });
    json.key("locations").array(profile.locations, [&](const profile::Location& location) {
        json.object([&] {
            json.key("rank").value(location.rank);
            json.key("thread").value(location.thread);
            json.key("isThread").value(location.kind == trace::LocationKind::Thread);
            json.key("name").value(location.name);
            json.key("host").value(location.host);
            json.key("device").value(location.device == none<trace::DeviceId>
                                         ? ""
                                         : profile.devices[location.device].title());
        });
    });
}

void write_values(JsonWriter& json, const profile::Profile& profile, const PageMetrics& metrics) {
    json.key("metrics").array([&] {
        for (const profile::Metric& metric : profile.metrics) {
            write_cells(json, metric.own_cells);
        }
        for (const PageMetric& metric : metrics.all()) {
            write_cells(json, metric.own_cells);
        }
    });
}

void write_timeline_legend(JsonWriter& json, const formats::Scene& scene) {
    const std::optional<analysis::Window>& window = scene.result().run.window;
    json.key("start").value(window ? std::llround(window->from * 1e9) : 0);
    json.key("end").value(scene.length());
    std::vector<trace::Region> regions(scene.regions().begin(), scene.regions().end());
    regions.emplace_back().name = "(own code)";
    write_regions(json, scene.result(), regions);
    json.key("counters").array(scene.definitions().counters, [&](const trace::Counter& counter) {
        json.object([&] {
            json.key("name").value(counter.name);
            json.key("unit").value(counter.unit +
                                   (counter.mode == trace::Counter::Mode::Level ? "" : "/s"));
        });
    });
}

}  // namespace waitscope::report
