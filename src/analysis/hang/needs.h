#pragma once

#include <map>

#include "analysis/hang/stops.h"
#include "analysis/hang/wait_graph.h"

namespace waitscope::analysis {

// Works out whom each stopped thread needs. Thread n of `stops` is node n of the graph.
//
// Where it is not certain that a thread needs each of several, it is taken to need any one of them.
// So a deadlock is claimed only if there is one whichever is true.
class NeedFinder {
public:
    using Node = WaitGraph::Node;

    NeedFinder(const Definitions& definitions, const RegionCatalog& regions, const CallTree& tree,
               const Stops& stops);

    const WaitGraph& graph() const { return graph_; }
    const std::vector<Awaited>& awaited() const { return awaited_; }
    // An index into those.
    std::optional<uint32_t> awaited_by(size_t thread) const { return awaited_by_[thread]; }
    // None for a node that is no process.
    ProcessId process_at(Node node) const;

    // In a snapshot, a call that has only just begun is no sign of anything.
    bool is_stalled(const Stop& stop) const;

private:
    // Several that wait for the same share a node, or the edges would be as many as all pairs.
    struct Shared {
        Node node;
        uint32_t awaited;
    };

    using Meeting = std::array<uint32_t, 3>;

    std::span<const Stop> threads_of(ProcessId process) const;
    std::span<const Need> needs_of(const Stop& stop) const;
    Node node_of(const Stop& stop) const;
    Node node_of(ProcessId process) const;
    std::vector<ProcessId> members_of(const Stop& stop, CommId comm) const;
    std::optional<Meeting> meeting_of(const Stop& stop) const;
    bool is_answered(const Stop& stop, const Pending& pending) const;
    bool knows_arrivals() const;

    void link_process(ProcessId process);
    void link(const Stop& stop);
    void link_to_meeting(const Stop& stop, const Meeting& meeting);
    void link_to_peers(const Stop& stop);
    void add_ways_out(const Stop& stop, bool is_unsure);
    void link_to_threads(const Stop& stop, Awaited::Kind kind,
                         const std::vector<const Stop*>& others);
    std::vector<const Stop*> threads_awaited_by(const Stop& stop, const Pending& pending) const;
    std::vector<const Stop*> absent_from_barrier(const Stop& stop) const;
    Node any_member_of(const Stop& stop, CommId comm);
    uint32_t add(Awaited awaited);
    void set_needs(const Stop& stop, uint32_t awaited, WaitGraph::Rule rule,
                   std::vector<Node> needs);

    const Definitions& definitions_;
    const RegionCatalog& regions_;
    const CallTree& tree_;
    const Stops& stops_;
    WaitGraph graph_;
    std::vector<Awaited> awaited_;
    std::vector<std::optional<uint32_t>> awaited_by_;
    std::map<Meeting, Shared> meetings_;
    // The key has the world too, because none<CommId> means the waiting process's own world.
    std::map<std::pair<std::optional<uint32_t>, CommId>, Node> wildcards_;
};

}  // namespace waitscope::analysis
