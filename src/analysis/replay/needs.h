#pragma once

#include <span>

#include "analysis/mail.h"
#include "analysis/replay/graph.h"

// Each kind of operation says what its calls need, and `build_graph` makes gates of that.
namespace waitscope::analysis {

// A call could not end before something had happened elsewhere. The row is the call's.
struct Need {
    static constexpr Ticks at_enter = INT64_MAX;

    CallId call;
    NodeRef source;  // A call or a junction.
    Ticks time;      // When it happened there.
    // As in a Gate. With `Gate::at_start`, the call could not even begin before.
    Ticks from = at_enter;
};

// What is posted while the operations are gone through.
struct GraphParts {
    explicit GraphParts(const Partition& partition)
        : needs(partition), edges(partition), junctions(partition) {}

    Mail<Need> needs;
    Mail<Edge> edges;
    Table<Junction> junctions;
};

// One task's way to add to the graph. It must be flushed after the last row.
class GraphWriter {
public:
    // A call or a junction, and when it was reached.
    struct Source {
        NodeRef node;
        Ticks time;
    };

    // Its junctions go to `host`, which no other task may use meanwhile.
    GraphWriter(GraphParts& parts, LocationId host)
        : host_(host),
          junctions_(parts.junctions[host]),
          needs_(parts.needs),
          edges_(parts.edges) {}

    [[gnu::always_inline]] void add_need(const SyncPoint& at, const Source& source,
                                         Ticks from = Need::at_enter) {
        needs_.post(at.location, {at.point.call, source.node, source.time, from});
    }

    // The moment at which all of `sources` are reached. There must be at least one.
    Source join(std::span<const Source> sources) {
        if (sources.size() == 1) {
            return sources.front();
        }
        Source joined{NodeRef::of(host_, junctions_.size(), true), INT64_MIN};
        for (const auto& [node, time] : sources) {
            edges_.post(node.location, {time, joined.node, node.index, node.is_junction != 0});
            joined.time = std::max(joined.time, time);
        }
        junctions_.push_back({joined.time, static_cast<uint32_t>(sources.size())});
        return joined;
    }

    void flush() {
        needs_.flush();
        edges_.flush();
    }

private:
    LocationId host_;
    Column<Junction>& junctions_;
    Outbox<Need> needs_;
    Outbox<Edge> edges_;
};

// All partitions must call these together.
void add_message_needs(const Partition& partition, const WaitStates& states, GraphParts& parts);
void add_collective_needs(const Partition& partition, const Scan& scan, GraphParts& parts);
void add_thread_needs(const Partition& partition, const WaitStates& states, GraphParts& parts);
void add_wakeup_needs(const Partition& partition, const WaitStates& states, GraphParts& parts);
void add_device_needs(const Partition& partition, const WaitStates& states, GraphParts& parts);

// Makes a junction of each set of locations that name the same cause, which is the last of them to
// arrive. `list` calls add(point, cause) for a location's rows.
using AddMember = std::function<void(LocalPoint, const SyncPoint&)>;
void add_needs_of_groups(const Partition& partition, const Calls& calls, GraphParts& parts,
                         const std::function<void(LocationId, const AddMember&)>& list);

}  // namespace waitscope::analysis
