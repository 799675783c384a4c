#include "analysis/hang/wait_graph.h"

#include <algorithm>
#include <utility>

namespace waitscope::analysis {

// A node is free if it has no needs, or if enough of them are free.
std::vector<bool> WaitGraph::find_free() const {
    std::vector<std::vector<Node>> needed_by(nodes_.size());
    std::vector<size_t> lacking(nodes_.size());
    std::vector<Node> newly_free;
    for (const Node node : nodes_.ids()) {
        const auto& [rule, needs, may_free] = nodes_[node];
        lacking[raw(node)] = rule == Rule::All ? needs.size() : std::min<size_t>(needs.size(), 1);
        for (const Node needed : needs) {
            needed_by[raw(needed)].push_back(node);
        }
        if (needs.empty()) {
            newly_free.push_back(node);
        }
    }
    std::vector<bool> is_free(nodes_.size());
    while (!newly_free.empty()) {
        const Node node = newly_free.back();
        newly_free.pop_back();
        is_free[raw(node)] = true;
        for (const Node waiter : needed_by[raw(node)]) {
            if (lacking[raw(waiter)] > 0 && --lacking[raw(waiter)] == 0) {
                newly_free.push_back(waiter);
            }
        }
        for (const Node waiter : nodes_[node].may_free) {
            if (std::exchange(lacking[raw(waiter)], 0) > 0) {
                newly_free.push_back(waiter);
            }
        }
    }
    return is_free;
}

// Each node that is not free needs another such node, so following them comes back to one.
std::vector<WaitGraph::Node> WaitGraph::find_deadlock() const {
    const std::vector<bool> is_free = find_free();
    const auto first_stuck = std::find(is_free.begin(), is_free.end(), false);
    if (first_stuck == is_free.end()) {
        return {};
    }
    std::vector<Node> trail;
    std::vector<bool> is_on_trail(nodes_.size());
    Node node = id_at<Node>(first_stuck - is_free.begin());
    while (!is_on_trail[raw(node)]) {
        is_on_trail[raw(node)] = true;
        trail.push_back(node);
        node = *std::ranges::find_if(nodes_[node].needs,
                                     [&](Node needed) { return !is_free[raw(needed)]; });
    }
    return {std::ranges::find(trail, node), trail.end()};
}

std::vector<WaitGraph::Node> WaitGraph::ends_of_chains(const std::vector<Node>& waiters) const {
    std::vector<bool> is_reached(nodes_.size());
    std::vector<Node> open = waiters;
    std::vector<Node> ends;
    while (!open.empty()) {
        const Node node = open.back();
        open.pop_back();
        for (const Node needed : nodes_[node].needs) {
            if (!is_reached[raw(needed)]) {
                is_reached[raw(needed)] = true;
                (nodes_[needed].needs.empty() ? ends : open).push_back(needed);
            }
        }
    }
    return ends;
}

}  // namespace waitscope::analysis
