#include "analysis/findings/groups.h"

namespace waitscope::analysis {
namespace {

void group_by_function(const RegionCatalog& regions, const CallTree& tree,
                       const std::vector<double>& costs, double threshold, CauseGroups& result) {
    struct Function {
        double cost = 0;
        uint32_t group = CauseGroups::no_group;
    };
    // Sleeping in one function is another cause than sleeping in the next, also through a helper.
    using Key = std::array<RegionKey, 3>;
    const auto key_of = [&](CallPathId path) {
        const bool goes_by_callers = regions.traits(tree[path].region).nature == Nature::OffCpu;
        Key key;
        for (RegionKey& region : key) {
            region = tree[path].region;
            path =
                goes_by_callers && tree[path].parent != none<CallPathId> ? tree[path].parent : path;
        }
        return key;
    };
    FlatMap<Key, Function> functions;
    for (const CallPathId path : tree.nodes().ids()) {
        functions[key_of(path)].cost += costs[raw(path)];
    }
    for (const CallPathId path : tree.nodes().ids()) {
        Function& function = functions[key_of(path)];
        if (function.cost < threshold || costs[raw(path)] <= 0) {
            continue;
        }
        if (function.group == CauseGroups::no_group) {
            function.group = static_cast<uint32_t>(result.groups.size());
            result.groups.push_back({path, false});
        }
        CallPathId& costliest = result.groups[function.group].path;
        costliest = costs[raw(path)] > costs[raw(costliest)] ? path : costliest;
        result.group_of_path[raw(path)] = function.group;
    }
}

CauseGroups group_paths(const RegionCatalog& regions, const CallTree& tree,
                        const std::vector<double>& cost_of_path, double threshold) {
    CauseGroups result{{}, std::vector(tree.size(), CauseGroups::no_group)};
    group_by_function(regions, tree, cost_of_path, threshold, result);

    std::vector<double> left_over(tree.size());
    std::vector<uint32_t> group_of_subtree(tree.size(), CauseGroups::no_group);
    for (size_t index = tree.size(); index-- > 0;) {
        const CallPathId parent = tree[id_at<CallPathId>(index)].parent;
        left_over[index] +=
            result.group_of_path[index] == CauseGroups::no_group ? cost_of_path[index] : 0;
        if (left_over[index] >= threshold) {
            group_of_subtree[index] = static_cast<uint32_t>(result.groups.size());
            result.groups.push_back({id_at<CallPathId>(index), true});
        } else if (parent != none<CallPathId>) {
            left_over[raw(parent)] += left_over[index];
        }
    }
    for (size_t index = 0; index < tree.size(); ++index) {
        const CallPathId parent = tree[id_at<CallPathId>(index)].parent;
        if (group_of_subtree[index] == CauseGroups::no_group && parent != none<CallPathId>) {
            group_of_subtree[index] = group_of_subtree[raw(parent)];
        }
        if (result.group_of_path[index] == CauseGroups::no_group && cost_of_path[index] > 0) {
            result.group_of_path[index] = group_of_subtree[index];
        }
    }
    return result;
}

// The recorder gives this role to the functions of the language's own libraries.
bool is_helper(const RegionCatalog& regions, const CallTree::Node& node) {
    return node.parent != none<CallPathId> &&
           regions.traits(node.region).nature == Nature::Sampled &&
           regions.describe(node.region).role == trace::RegionRole::Wrapper;
}

}  // namespace

// Time in exp or memcpy is their caller's work, and no cause of its own.
CauseGroups group_causes(const RegionCatalog& regions, const CallTree& tree,
                         const std::vector<double>& cost_of_path, double threshold) {
    std::vector<size_t> owners(tree.size());
    std::vector<double> costs(tree.size());
    for (const CallPathId path : tree.nodes().ids()) {
        owners[raw(path)] =
            is_helper(regions, tree[path]) ? owners[raw(tree[path].parent)] : raw(path);
        costs[owners[raw(path)]] += cost_of_path[raw(path)];
    }
    CauseGroups result = group_paths(regions, tree, costs, threshold);
    for (size_t index = 0; index < tree.size(); ++index) {
        result.group_of_path[index] = result.group_of_path[owners[index]];
    }
    return result;
}

}  // namespace waitscope::analysis
