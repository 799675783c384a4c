#include "analysis/replay/graph.h"

#include "analysis/replay/needs.h"

namespace waitscope::analysis {
namespace {

// The dependencies that their patterns have listed in full.
void add_plain_needs(const Partition& partition, const WaitStates& states, GraphParts& parts) {
    const Calls& calls = states.scan.calls;
    partition.for_each_location([&](LocationId location) {
        GraphWriter writer(parts, location);
        for (const Dependency& row : states.waits.dependencies[location]) {
            const SyncPoint at{location, row.point};
            if (row.kind == Dependency::Kind::Epoch) {
                writer.add_need(at, {NodeRef::call_of(row.cause), row.moment});
                continue;
            }
            const bool starts_thread =
                partition.is_thread(location) &&
                (row.kind == Dependency::Kind::Origin || row.kind == Dependency::Kind::Beginning);
            if (starts_thread && row.cause.location != none<LocationId> &&
                !calls[location].synchronising.empty()) {
                writer.add_need(at, {NodeRef::call_of(row.cause), calls.at(row.cause).enter},
                                Gate::at_start);
            }
        }
        writer.flush();
    });
}

// What a call does before it blocks comes ahead of its gate. A condition's wait releases its mutex,
// for one, which the thread that it waits for needs.
CallId first_call_after(const CallTable& calls, CallId call) {
    const Ticks leave = calls[call].leave;
    size_t next = raw(call) + size_t{1};
    while (next < calls.synchronising.size() && calls.synchronising.row(next).enter < leave) {
        ++next;
    }
    return id_at<CallId>(next);
}

// Where clocks disagree, an input may seem to come after its call has ended.
void add_gate(LocationId location, const CallTable& calls, Rows<Need> needs, Column<Gate>& gates,
              Outbox<Edge>& edges) {
    const CallId id = needs.front().call;
    const Call& call = calls[id];
    const bool is_start = needs.front().from == Gate::at_start;
    const NodeRef target = NodeRef::of(location, gates.size(), false);
    Gate gate{call.enter, INT64_MIN, id, is_start ? id : first_call_after(calls, id),
              static_cast<uint32_t>(needs.size())};
    for (const Need& need : needs) {
        const Ticks time = std::min(need.time, is_start ? call.enter : call.leave);
        gate.from = std::min(gate.from, need.from);
        gate.ready = std::max(gate.ready, time);
        edges.post(need.source.location,
                   {time, target, need.source.index, need.source.is_junction != 0});
    }
    gate.ready = std::max(gate.ready, gate.from);
    gates.push_back(gate);
}

auto gate_of(const Need& need) {
    return std::pair(need.call, need.from != Gate::at_start);
}

Table<Gate> make_gates(const Partition& partition, const Calls& calls, GraphParts& parts) {
    Table<Need> all_needs = parts.needs.deliver();
    Table<Gate> gates(partition);
    partition.for_each_location([&](LocationId location) {
        Column<Need> needs = std::move(all_needs[location]);
        store::sort(needs, [](const Need& a, const Need& b) { return gate_of(a) < gate_of(b); });
        Outbox<Edge> edges(parts.edges);
        store::for_each_run(
            needs, [](const Need& a, const Need& b) { return gate_of(a) == gate_of(b); },
            [&](Rows<Need> of_gate) {
                add_gate(location, calls[location], of_gate, gates[location], edges);
            });
        edges.flush();
    });
    return gates;
}

void find_first_edges(const Column<Edge>& edges, Column<Junction>& junctions) {
    size_t edge = edges.size();
    for (size_t junction = junctions.size(); junction-- > 0;) {
        while (edge > 0 && edges[edge - 1].is_from_junction && edges[edge - 1].source >= junction) {
            --edge;
        }
        junctions[junction].first_edge = static_cast<uint32_t>(edge);
    }
}

// One location's arrival in a group, at the location that arrived last.
struct GroupMember {
    CallId cause;
    SyncPoint at;
    Ticks enter;
};

void join_group(Rows<GroupMember> group, const SyncPoint& last, Ticks last_enter,
                GraphWriter& writer) {
    std::vector<SyncPoint> members{last};
    std::vector<GraphWriter::Source> arrivals{{NodeRef::call_of(last), last_enter}};
    for (const GroupMember& member : group) {
        if (member.at.location != last.location) {
            members.push_back(member.at);
            arrivals.push_back({NodeRef::call_of(member.at), member.enter});
        }
    }
    const GraphWriter::Source all = writer.join(arrivals);
    for (size_t index = 0; index < members.size() && members.size() > 1; ++index) {
        writer.add_need(members[index], all);
    }
}

}  // namespace

void add_needs_of_groups(const Partition& partition, const Calls& calls, GraphParts& parts,
                         const std::function<void(LocationId, const AddMember&)>& list) {
    Table<GroupMember> members =
        mail_from_locations<GroupMember>(partition, [&](LocationId location, auto& outbox) {
            list(location, [&](LocalPoint point, const SyncPoint& cause) {
                outbox.post(cause.location,
                            {cause.point.call, {location, point}, calls[location].at(point).enter});
            });
        });
    const auto by_cause = [](const GroupMember& a, const GroupMember& b) {
        return a.cause < b.cause;
    };
    partition.for_each_location([&](LocationId host) {
        GraphWriter writer(parts, host);
        store::sort(members[host], by_cause);
        store::for_each_run(members[host], std::not_fn(by_cause), [&](Rows<GroupMember> group) {
            const CallId last = group.front().cause;
            join_group(group, {host, {last, 0}}, calls[host][last].enter, writer);
        });
        writer.flush();
    });
}

DependencyGraph build_graph(const Partition& partition, const WaitStates& states) {
    GraphParts parts(partition);
    add_message_needs(partition, states, parts);
    add_collective_needs(partition, states.scan, parts);
    add_thread_needs(partition, states, parts);
    add_wakeup_needs(partition, states, parts);
    add_device_needs(partition, states, parts);
    add_plain_needs(partition, states, parts);

    Table<Gate> gates = make_gates(partition, states.scan.calls, parts);
    Table<Edge> edges = parts.edges.deliver();
    partition.for_each_location([&](LocationId location) {
        store::sort(edges[location], [](const Edge& a, const Edge& b) {
            return std::pair(a.is_from_junction, a.source) <
                   std::pair(b.is_from_junction, b.source);
        });
        find_first_edges(edges[location], parts.junctions[location]);
    });
    return {std::move(gates), std::move(parts.junctions), std::move(edges)};
}

}  // namespace waitscope::analysis
