#include "analysis/patterns/merge.h"

#include <tuple>

namespace waitscope::analysis {
namespace {

// Of two waits at one point, the one that Scalasca does not know ends later.
auto tie_break(const Wait& wait) {
    return std::tuple(profile::spec_of(wait.metric).relation, wait.metric, wait.duration,
                      wait.cause.location, wait.cause.point.order);
}

struct ByPoint {
    bool operator()(const Wait& a, const Wait& b) const {
        return a.point.order != b.point.order ? a.point.order < b.point.order
                                              : tie_break(a) < tie_break(b);
    }
    bool operator()(const Dependency& a, const Dependency& b) const {
        return std::tie(a.point.order, a.kind, a.cause.location, a.cause.point.order) <
               std::tie(b.point.order, b.kind, b.cause.location, b.cause.point.order);
    }
    bool operator()(const Meeting& a, const Meeting& b) const { return a.is_before(b); }
    bool operator()(const PollingEnd& a, const PollingEnd& b) const { return a.order < b.order; }
};

template <class Row>
Column<Row> merged(std::vector<WaitTables>& found, Table<Row> WaitTables::*table,
                   LocationId location) {
    std::vector<Column<Row>> parts;
    parts.reserve(found.size());
    for (WaitTables& tables : found) {
        parts.push_back(std::move((tables.*table)[location]));
    }
    return store::sorted_union(std::move(parts), ByPoint());
}

void mark_as_idling(Column<Wait>& waits) {
    for (Wait& wait : waits) {
        wait.metric = "service_idle"_metric;
        wait.instance = 0;
    }
}

// The waits of one call follow each other.
void complete(const CallTable& calls, Column<Wait>& waits, Ledger& ledger) {
    CallId previous_call = none<CallId>;
    Ticks waited_in_call = 0;
    for (Wait& wait : waits) {
        const Call& call = calls.at(wait.point);
        waited_in_call =
            std::exchange(previous_call, wait.point.call) == wait.point.call ? waited_in_call : 0;
        wait.path = calls.global_paths[call.path];
        wait.start = (wait.start == Wait::at_enter ? call.enter : wait.start) + waited_in_call;
        waited_in_call += wait.duration;
        ledger.charge(wait.metric, wait.path, wait.duration);
    }
}

}  // namespace

WaitTables merge_waits(const Partition& partition, const Locations& locations, const Calls& calls,
                       std::vector<WaitTables> found, Ledgers& ledgers) {
    WaitTables all(partition);
    partition.for_each_location([&](LocationId location) {
        all.waits[location] = merged(found, &WaitTables::waits, location);
        all.dependencies[location] = merged(found, &WaitTables::dependencies, location);
        all.meetings[location] = merged(found, &WaitTables::meetings, location);
        all.polling_ends[location] = merged(found, &WaitTables::polling_ends, location);
        if (locations[location].is_service && partition.finds_all()) {
            mark_as_idling(all.waits[location]);
        }
        complete(calls[location], all.waits[location], ledgers[location]);
    });
    return all;
}

}  // namespace waitscope::analysis
