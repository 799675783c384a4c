#pragma once

#include <cstdint>
#include <vector>

#include "base/id.h"

namespace waitscope::analysis {

// Who cannot go on without whom. A node is a thread, or stands for several.
class WaitGraph {
public:
    enum class Node : uint32_t {};
    enum class Rule : uint8_t { All, Any };

    // Until it is given needs, a node is taken to go on by itself.
    Node add() { return nodes_.add({}); }
    void set_needs(Node node, Rule rule, std::vector<Node> needs) {
        nodes_[node].rule = rule;
        nodes_[node].needs = std::move(needs);
    }
    // The node might also go on because that one does. It only keeps a deadlock from being claimed.
    void add_way_out(Node node, Node other) { nodes_[other].may_free.push_back(node); }
    const std::vector<Node>& needs_of(Node node) const { return nodes_[node].needs; }

    // Nodes of which each needs the next, and which can never go on. Empty if all can.
    std::vector<Node> find_deadlock() const;
    // The nodes without needs to which those of `waiters` lead.
    std::vector<Node> ends_of_chains(const std::vector<Node>& waiters) const;

private:
    struct Needs {
        Rule rule = Rule::All;
        std::vector<Node> needs;
        std::vector<Node> may_free;
    };

    std::vector<bool> find_free() const;

    IdVector<Node, Needs> nodes_;
};

}  // namespace waitscope::analysis
