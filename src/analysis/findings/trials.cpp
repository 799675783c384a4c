#include "analysis/findings/trials.h"

namespace waitscope::analysis {
namespace {

IdVector<CallPathId, double> factors_of(const Trial& trial, size_t paths, double of_others) {
    IdVector<CallPathId, double> factors(paths, of_others);
    for (const auto& [path, factor] : trial.targets) {
        factors[path] = factor;
    }
    return factors;
}

Scenario with_rule(const Trial& trial, size_t paths, GateRule rule) {
    Scenario scenario{.rules = IdVector<CallPathId, GateRule>(paths, GateRule::Wait)};
    for (const Trial::Target& target : trial.targets) {
        scenario.rules[target.path] = rule;
    }
    return scenario;
}

}  // namespace

std::vector<Trial> Trials::shared(const std::vector<Trial>& trials) const {
    exchange::Exchange& exchange = partition_.exchange();
    std::vector<Trial> all(exchange.sum(trials.size()));
    for (size_t index = 0; index < all.size(); ++index) {
        const Trial own = index < trials.size() ? trials[index] : Trial();
        all[index] = {exchange.broadcast(std::vector{own.cure}).front(),
                      exchange.broadcast(own.targets)};
    }
    return all;
}

Scenario Trials::scenario_of(const Trial& trial, Unevenness& unevenness) const {
    const Calls& calls = scan_.calls;
    const size_t paths = calls.tree.size();
    switch (trial.cure) {
    case Cure::BalanceRanks:
    case Cure::BalanceThreads: {
        Balancer balancer(partition_, calls, factors_of(trial, paths, 0));
        unevenness = trial.cure == Cure::BalanceRanks ? balancer.among_ranks(ranks_, phases_)
                                                      : balancer.among_threads();
        return {.changes = balancer.take_portions()};
    }
    case Cure::SendInBlocks:
        return with_rule(trial, paths, GateRule::InBlocks);
    case Cure::RemoveLock:
        return with_rule(trial, paths, GateRule::NeverWait);
    case Cure::OverlapWithDevice:
        return with_rule(trial, paths, GateRule::WaitAtLast);
    default:
        return {.factors = factors_of(trial, paths, 1)};
    }
}

std::vector<Outcome> Trials::run(const std::vector<Trial>& of_first_partition,
                                 std::vector<Scenario> others,
                                 std::vector<Prediction>& predictions) const {
    const std::vector<Trial> trials = shared(of_first_partition);
    const size_t first_trial = others.size();
    std::vector<Scenario> scenarios = std::move(others);
    std::vector<Outcome> outcomes(trials.size());
    for (size_t index = 0; index < trials.size(); ++index) {
        scenarios.push_back(scenario_of(trials[index], outcomes[index].unevenness));
    }
    const std::vector<Prediction> all = replay(partition_, scan_, graph_, scenarios);
    predictions.insert(predictions.end(), all.begin(),
                       all.begin() + static_cast<ptrdiff_t>(first_trial));
    for (size_t index = 0; index < trials.size(); ++index) {
        outcomes[index].gain = -all[first_trial + index].whole_run;
    }
    return outcomes;
}

}  // namespace waitscope::analysis
