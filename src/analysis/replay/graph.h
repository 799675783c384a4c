#pragma once

#include "analysis/wait_states.h"

// All dependencies of a run in one form, whether anybody waited for them or not.
namespace waitscope::analysis {

// A place at which a location cannot go on until others have reached certain points.
struct Gate {
    // For the start of a thread or a stream, which has nothing of its own to finish first.
    static constexpr Ticks at_start = INT64_MIN;

    Ticks from;   // When it began to wait, or would have.
    Ticks ready;  // When the last of its inputs came. It is never before `from`.
    CallId call;
    CallId held_call;  // The first call that comes after the gate.
    uint32_t inputs;
};

// The moment at which all of several locations have arrived, as at a barrier. With it, a group
// needs an edge from each member and one to each, not one between every two.
struct Junction {
    Ticks time;
    uint32_t inputs;
    uint32_t first_edge = 0;  // Of those that lead from it.
};

// A call, a gate or a junction.
struct NodeRef {
    LocationId location;
    uint32_t index : 31;
    uint32_t is_junction : 1;

    static NodeRef of(LocationId location, size_t index, bool is_junction) {
        constexpr uint32_t mask = (1U << 31) - 1;
        return {location, static_cast<uint32_t>(index) & mask, is_junction ? 1U : 0U};
    }
    static NodeRef call_of(const SyncPoint& point) {
        return of(point.location, raw(point.point.call), false);
    }
};

// An input of a gate or a junction. The row is the source's.
struct Edge {
    Ticks time;      // In the recording.
    NodeRef target;  // A gate or a junction.
    uint32_t source;
    bool is_from_junction;
};

struct DependencyGraph {
    Table<Gate> gates;          // In order of their calls.
    Table<Junction> junctions;  // At any location, which only hosts them.
    Table<Edge> edges;          // Those from calls first, and all in order of their sources.
};

DependencyGraph build_graph(const Partition& partition, const WaitStates& states);

}  // namespace waitscope::analysis
