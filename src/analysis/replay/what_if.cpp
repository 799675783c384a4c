#include "analysis/replay/what_if.h"

#include "analysis/replay/balance.h"

namespace waitscope::analysis {
namespace {

bool uses_the_network(const RegionTraits& call) {
    switch (raw(call.time_metric)) {
    case raw("mpi_init_exit"_metric):
    case raw("mpi_mgmt_file"_metric):
    case raw("mpi_io_individual"_metric):
    case raw("mpi_io_collective"_metric):
        return false;
    default:
        return is_mpi(call.kind);
    }
}

// A function's callees count as far as they are the program's work. A call of a runtime counts only
// if it is the very function that was named.
std::vector<bool> paths_of(const profile::Profile& profile, const std::string& function,
                           bool only_work) {
    std::vector<bool> is_under;
    std::vector<bool> counts;
    for (const auto& [parent, region] : profile.paths) {
        const RegionTraits traits = traits_of(profile.regions[region]);
        const bool is_named = profile::is_named(profile.regions[region], function);
        is_under.push_back(is_named || (parent != none<CallPathId> && is_under[raw(parent)]));
        // Less work also loses less to other threads on its core.
        const bool is_own = is_work(traits) || traits.time_metric == "cpu_wait"_metric;
        counts.push_back((is_under.back() && is_own) || (is_named && !only_work));
    }
    return counts;
}

IdVector<CallPathId, double> factors_of(const profile::Profile& profile, const WhatIf& what_if) {
    IdVector<CallPathId, double> factors(profile.paths.size(), 1);
    for (const auto& [function, factor] : what_if.scaled) {
        const std::vector<bool> counts = paths_of(profile, function, false);
        for (const CallPathId path : factors.ids()) {
            factors[path] *= counts[raw(path)] ? factor : 1;
        }
    }
    return factors;
}

// What is scaled and balanced too is balanced as scaled.
IdVector<CallPathId, double> weights_of(const profile::Profile& profile, const WhatIf& what_if,
                                        const IdVector<CallPathId, double>& factors) {
    IdVector<CallPathId, double> weights(factors.size());
    for (const std::string& function : what_if.balanced) {
        const std::vector<bool> counts = paths_of(profile, function, true);
        for (const CallPathId path : weights.ids()) {
            weights[path] = counts[raw(path)] ? factors[path] : weights[path];
        }
    }
    return weights;
}

}  // namespace

Scenario with_ideal_network(const RegionCatalog& regions, const CallTree& tree, Scenario scenario) {
    for (const CallPathId path : tree.nodes().ids()) {
        if (uses_the_network(regions.traits(tree[path].region))) {
            scenario.factors.resize(tree.size(), 1);
            scenario.factors[path] = 0;
        }
    }
    return scenario;
}

Answer predict(const Partition& partition, const WaitStates& states,
               const profile::Profile& profile, const WhatIf& what_if) {
    const Calls& calls = states.scan.calls;
    Answer answer;
    Scenario scenario{.chosen_factors = factors_of(profile, what_if),
                      .is_rank_chosen = what_if.is_rank_chosen};
    if (!what_if.balanced.empty()) {
        Balancer balancer(partition, calls, weights_of(profile, what_if, scenario.chosen_factors),
                          what_if.is_rank_chosen);
        const Peers ranks = ranks_as_peers(partition, calls, what_if.is_rank_chosen);
        const Unevenness of_threads = balancer.among_threads();
        const Unevenness of_ranks =
            balancer.among_ranks(ranks, find_phases(partition, calls, ranks, blocks_in_mpi));
        answer.has_no_sharers = of_threads.sharers < 2 && of_ranks.sharers < 2;
        scenario.changes = balancer.take_portions();
    }
    if (what_if.has_ideal_network) {
        scenario = with_ideal_network(RegionCatalog(partition.definitions()), calls.tree,
                                      std::move(scenario));
    }
    const DependencyGraph graph = build_graph(partition, states);
    answer.change = replay(partition, states.scan, graph, {&scenario, 1}).front().whole_run;
    return answer;
}

}  // namespace waitscope::analysis
