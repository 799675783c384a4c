#include "analysis/replay/sweep.h"

namespace waitscope::analysis {
Sweep::Sweep(const Partition& partition, const Scan& scan, const DependencyGraph& graph,
             const Scenario& scenario, LocationId location)
    : calls_(scan.calls[location]),
      gates_(graph.gates[location]),
      junctions_(graph.junctions[location]),
      edges_(graph.edges[location]),
      call_edges_(junctions_.empty() ? edges_.size() : junctions_.front().first_edge),
      at_gates_(partition.store()),
      at_junctions_(partition.store()),
      last_gate_end_(scan.locations[location].first_time),
      finalize_(scan.locations[location].working.to) {
    for (const CallPathId path : calls_.global_paths) {
        growth_.push_back(scenario.factor_of(path, partition.process_of(location)) - 1);
        if (!scenario.rules.empty()) {
            rules_.push_back(scenario.rules[path]);
        }
    }
    if (std::ranges::all_of(growth_, [](double growth) { return growth == 0; })) {
        growth_ = {};
    }
    for (size_t gate = 0; gate < gates_.size() && !rules_.empty(); ++gate) {
        if (rules_[raw(calls_[gates_[gate].call].path)] == GateRule::WaitAtLast) {
            last_waiting_gate_ = gate;
        }
    }
    if (scenario.changes) {
        next_change_ = (*scenario.changes)[location].begin();
        changes_end_ = (*scenario.changes)[location].end();
    }
    at_gates_.grow_to(gates_.size());
    at_junctions_.grow_to(junctions_.size());
}

void Sweep::reach_finalize() {
    if (!std::exchange(has_reached_finalize_, true)) {
        add_work(std::exchange(finalize_, none<CallId>));
        shift_at_finalize_ = shift_;
    }
}

double Sweep::time_by_rule(const Signal& signal) const {
    const GateRule rule = rules_[raw(calls_[gates_[signal.target.index].call].path)];
    constexpr double later_blocks = 1 - 1.0 / blocks_of_a_message;
    return rule == GateRule::InBlocks ? signal.time - later_blocks * std::max(0.0, signal.last_work)
                                      : signal.time;
}

bool Sweep::waits_at(const Gate& gate) const {
    const GateRule rule = rules_[raw(calls_[gate.call].path)];
    return rule != GateRule::NeverWait &&
           (rule != GateRule::WaitAtLast || next_gate_ == last_waiting_gate_);
}

void Sweep::reach_junction(const Signal& signal, std::vector<Signal>& signals) {
    const uint32_t index = signal.target.index;
    Inputs& inputs = at_junctions_[index];
    inputs.latest = std::max(inputs.latest, signal.time);
    if (++inputs.inputs < junctions_[index].inputs) {
        return;
    }
    const double shift = inputs.latest - static_cast<double>(junctions_[index].time);
    for (RowRef<Edge> edge = edges_.cursor(junctions_[index].first_edge);
         edge != edges_.end() && edge->source == index; ++edge) {
        signals.push_back({edge->target, static_cast<double>(edge->time) + shift, 0});
    }
}

std::optional<Ticks> Sweep::stopped_at() const {
    return next_gate_ < gates_.size() ? std::optional(gates_[next_gate_].ready) : std::nullopt;
}

void Sweep::force_gate() {
    const Gate& gate = gates_[next_gate_];
    work_until(gate.call);
    at_gates_[next_gate_] = {static_cast<double>(gate.ready) + shift_, gate.inputs};
}

}  // namespace waitscope::analysis
