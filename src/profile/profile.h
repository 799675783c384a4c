#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/id.h"
#include "profile/cells.h"
#include "profile/metric_spec.h"
#include "trace/definitions.h"

namespace waitscope::profile {

struct CallPath {
    CallPathId parent;  // None for a root. Comes before its children.
    trace::RegionId region;
};

struct Location {
    uint32_t rank;
    uint32_t thread;
    trace::LocationKind kind;
    std::string name;
    std::string host;
    trace::DeviceId device = none<trace::DeviceId>;    // Of a stream.
    trace::ProcessId parent = none<trace::ProcessId>;  // The rank that its process is a worker of.
};

// As AdviceSpec.
struct Advice {
    std::string balancing{};
    std::string other{};

    std::string text() const { return balancing.empty() ? other : balancing + ", or " + other; }
};

// All outputs describe a metric from this alone, whether it is built in or was added at run time.
struct Metric {
    std::string name;
    std::string unit;
    MetricId parent;  // None for a root. Comes before its children.
    Relation relation;
    // What was charged to this metric itself, ordered by location, then by call path. Sums are
    // made on demand: stored, they would be most of the profile.
    std::vector<Cell> own_cells{};
    Fold fold = Fold::Sum;
    std::string explanation{};
    bool is_held = true;  // If not, its input says nothing of it, which is not to say 0.

    std::string title{};
    Advice advice{};
    std::string sketch{};  // A timeline of its pattern.

    bool is_wait() const { return relation == Relation::Wait || relation == Relation::NewWait; }
};

// Metric x call path x location. A built-in metric's id is its place in the metric table.
struct Profile {
    Profile();

    IdVector<MetricId, Metric> metrics;
    IdVector<trace::RegionId, trace::Region> regions;
    IdVector<CallPathId, CallPath> paths;
    IdVector<trace::LocationId, Location> locations;
    IdVector<trace::DeviceId, trace::Device> devices;

    // These three include the metric's sub-metrics.
    std::vector<Cell> cells(MetricId metric) const;
    double total(MetricId metric) const;
    IdVector<trace::LocationId, double> by_location(std::initializer_list<MetricId> summands) const;

    // With those above it.
    void mark_as_held(MetricId metric);

    // Without a title, it gets its name for one.
    MetricId add_metric(Metric metric);

    // The outermost first.
    std::vector<std::string_view> names_of(CallPathId path) const;

    std::optional<MetricId> find_metric(std::string_view name) const;
    const trace::Region& region_of(CallPathId path) const { return regions[paths[path].region]; }
};

// By its whole name, or by that of a C++ function without its arguments.
bool is_named(const trace::Region& region, std::string_view name);

}  // namespace waitscope::profile
