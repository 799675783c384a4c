#pragma once

#include "analysis/region_catalog.h"
#include "base/flat_map.h"

namespace waitscope::analysis {

// Call paths, numbered in the order in which they were first seen.
template <TypedId Id>
class PathTree {
public:
    struct Node {
        Id parent;  // None for a root.
        RegionKey region;

        bool operator==(const Node&) const = default;
    };

    Id child(Id parent, RegionKey region) {
        const Node node{parent, region};
        const Id id = *ids_.insert(node, nodes_.next_id());
        if (id == nodes_.next_id()) {
            nodes_.push_back(node);
        }
        return id;
    }

    // Adds another tree's paths, and returns the id that each has here.
    template <class OtherId, class OtherNode>
    IdVector<OtherId, Id> merge(const IdVector<OtherId, OtherNode>& others) {
        IdVector<OtherId, Id> ids;
        ids.reserve(others.size());
        for (const OtherNode& node : others) {
            const Id parent = node.parent == none<OtherId> ? none<Id> : ids[node.parent];
            ids.push_back(child(parent, node.region));
        }
        return ids;
    }

    const IdVector<Id, Node>& nodes() const { return nodes_; }
    const Node& operator[](Id id) const { return nodes_[id]; }
    size_t size() const { return nodes_.size(); }

private:
    IdVector<Id, Node> nodes_;
    FlatMap<Node, Id> ids_{32};
};

using CallTree = PathTree<CallPathId>;

}  // namespace waitscope::analysis
