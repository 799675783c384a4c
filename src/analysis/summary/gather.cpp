#include "analysis/summary/gather.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace waitscope::analysis {
namespace {

using profile::Cell;
using profile::Profile;

void describe_paths(const RegionCatalog& regions, const CallTree& tree, Profile& profile) {
    FlatMap<RegionKey, trace::RegionId> ids;
    for (const CallTree::Node& node : tree.nodes()) {
        const trace::RegionId region = *ids.insert(node.region, profile.regions.next_id());
        if (region == profile.regions.next_id()) {
            profile.regions.add(regions.describe(node.region));
        }
        profile.paths.add({node.parent, region});
    }
}

void describe_locations(const Definitions& definitions, Profile& profile) {
    for (const trace::Location& location : definitions.locations) {
        profile.locations.add({raw(location.process), location.thread, location.kind, location.name,
                               definitions.processes[location.process].host, location.device,
                               definitions.processes[location.process].parent});
    }
    profile.devices = definitions.devices;
}

bool is_time_on_a_host(const Profile& profile, MetricId metric) {
    while (metric != "time"_metric && metric != none<MetricId> && metric != "device_time"_metric &&
           profile.metrics[metric].relation == profile::Relation::Summand) {
        metric = profile.metrics[metric].parent;
    }
    return metric == "time"_metric;
}

// A summary has times and visits. That anything else is 0 there says nothing.
void mark_what_was_not_sought(const Partition& partition, Profile& profile) {
    for (const MetricId id : profile.metrics.ids()) {
        profile::Metric& metric = profile.metrics[id];
        const bool is_unsought =
            partition.is_summary()
                ? !is_time_on_a_host(profile, id) && profile.total(id) == 0
                : metric.relation == profile::Relation::NewWait && !partition.finds_all();
        metric.is_held = !is_unsought && (metric.parent == none<MetricId> ||
                                          profile.metrics[metric.parent].is_held);
    }
}

void add_cells(const Definitions& definitions, LocationId location, const CallTable& calls,
               const Ledger& ledger, Profile& profile) {
    const auto add = [&](MetricId metric, CallPathId path, double amount) {
        if (amount != 0) {
            profile.metrics[metric].own_cells.push_back(
                {path, location, is_time(metric) ? definitions.seconds(amount) : amount});
        }
    };
    for (const LocalPathId id : calls.paths.ids()) {
        const LocalPath& path = calls.paths[id];
        const auto visits = static_cast<double>(path.visits);
        add(path.traits.time_metric, calls.global_paths[id],
            static_cast<double>(path.time) - management_time(calls, id, ledger));
        add("visits"_metric, calls.global_paths[id], visits);
        if (path.traits.visit_metric != none<MetricId>) {
            add(path.traits.visit_metric, calls.global_paths[id], visits);
        }
    }
    ledger.for_each(add);
}

void sort_within_locations(std::vector<Cell>& cells) {
    for (auto first = cells.begin(); first != cells.end();) {
        const auto last = std::find_if(
            first, cells.end(), [&](const Cell& cell) { return cell.location != first->location; });
        std::sort(first, last, [](const Cell& a, const Cell& b) { return a.path < b.path; });
        first = last;
    }
}

// One metric at a time, so that the first partition never holds the whole profile twice.
void gather_cells(exchange::Exchange& exchange, Profile& profile) {
    for (profile::Metric& metric : profile.metrics) {
        metric.own_cells = exchange.collect(std::move(metric.own_cells));
    }
}

std::vector<std::string> property_lines(const Definitions& definitions, const char* property) {
    const auto found = definitions.properties.find(property);
    return lines_of(found == definitions.properties.end() ? "" : found->second);
}

}  // namespace

std::vector<profile::Metric> metrics_of_counters(const Definitions& definitions) {
    const Profile built_in;
    std::vector<profile::Metric> metrics;
    for (const trace::Counter& counter : definitions.counters) {
        const bool is_taken = built_in.find_metric(counter.name).has_value();
        metrics.push_back({is_taken ? "counter:" + counter.name : counter.name,
                           counter.unit.empty() || counter.unit == "#" ? "count" : counter.unit,
                           none<MetricId>, profile::Relation::Summand});
    }
    return metrics;
}

Profile gather_profile(const Partition& partition, const RegionCatalog& regions, const Calls& calls,
                       const Ledgers& ledgers) {
    Profile profile;
    describe_paths(regions, calls.tree, profile);
    describe_locations(partition.definitions(), profile);
    for (profile::Metric& metric : metrics_of_counters(partition.definitions())) {
        profile.add_metric(std::move(metric));
    }
    for (const LocationId location : partition.locations()) {
        add_cells(partition.definitions(), location, calls[location], ledgers[location], profile);
    }
    parallel_for(profile.metrics.size(), [&](size_t metric) {
        sort_within_locations(profile.metrics[id_at<MetricId>(metric)].own_cells);
    });
    if (partition.exchange().size() > 1) {
        gather_cells(partition.exchange(), profile);
    }
    mark_what_was_not_sought(partition, profile);
    return profile;
}

trace::Problems gather_problems(const Partition& partition, const ProblemTable& problems,
                                trace::Problems archive_problems) {
    trace::Problems own;
    for (const trace::Problems& of_location : problems) {
        own.merge(of_location);
    }
    exchange::Batch batch;
    for (const trace::Problem& problem : own.list()) {
        batch.put(problem.kind);
        batch.put(problem.count);
        batch.put_list(problem.example);
    }
    for (exchange::Batch& from : partition.exchange().gather(std::move(batch))) {
        while (!from.exhausted()) {
            const auto kind = from.take<ProblemKind>();
            const auto count = from.take<uint64_t>();
            archive_problems.add(kind, from.take_list<std::string>(), count);
        }
    }
    return archive_problems;
}

RunFacts gather_run_facts(const Partition& partition, const Locations& locations,
                          const Calls& calls) {
    const Definitions& definitions = partition.definitions();
    RunFacts facts;
    facts.ranks = static_cast<uint32_t>(definitions.processes.size());
    std::set<std::string_view> hosts;
    for (const trace::Location& location : definitions.locations) {
        facts.threads += location.kind == trace::LocationKind::Thread ? 1 : 0;
        hosts.insert(definitions.processes[location.process].host);
    }
    hosts.erase(trace::unknown_host);
    facts.hosts = static_cast<uint32_t>(hosts.size());

    facts.devices = static_cast<uint32_t>(definitions.devices.size());
    facts.is_summary = partition.is_summary();
    facts.is_snapshot = definitions.properties.contains(trace::property::snapshot);
    facts.window = partition.options().window;
    facts.shows_lost_cpu = !definitions.placements.empty();
    facts.has_build_ids = definitions.properties.contains(trace::property::stripped_files);
    facts.throttled = property_lines(definitions, trace::property::throttled);
    facts.notes = property_lines(definitions, trace::property::notes);

    uint64_t paused = 0;
    uint64_t in_services = 0;
    std::vector<LocationId> services;
    for (const LocationId location : partition.locations()) {
        facts.events += locations[location].events;
        facts.samples += locations[location].samples;
        for (const LocalPath& path : calls[location].paths) {
            paused += path.traits.nature == Nature::Pause ? path.time : 0;
            in_services += locations[location].is_service && path.traits.nature != Nature::Pause
                               ? path.time
                               : 0;
        }
        if (locations[location].is_service) {
            services.push_back(location);
        }
    }
    facts.events = partition.exchange().sum(facts.events);
    facts.samples = partition.exchange().sum(facts.samples);
    facts.paused_seconds =
        definitions.seconds(static_cast<double>(partition.exchange().sum(paused)));
    facts.services = partition.exchange().join(services);
    facts.service_seconds =
        definitions.seconds(static_cast<double>(partition.exchange().sum(in_services)));
    const TraceExtent extent = extent_of_trace(partition, locations, calls);
    facts.seconds = definitions.seconds(static_cast<double>(extent.last - extent.first));
    return facts;
}

TraceExtent extent_of_trace(const Partition& partition, const Locations& locations,
                            const Calls& calls) {
    TraceExtent extent{INT64_MAX, INT64_MIN};
    const auto include = [&](TraceExtent other) {
        extent = {std::min(extent.first, other.first), std::max(extent.last, other.last)};
    };
    for (const LocationId location : partition.locations()) {
        if (!calls[location].paths.empty()) {
            include({locations[location].first_time, locations[location].last_time});
        }
    }
    std::ranges::for_each(partition.exchange().join(std::vector{extent}), include);
    return extent.first <= extent.last ? extent : TraceExtent();
}

}  // namespace waitscope::analysis
