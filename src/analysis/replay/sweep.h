#pragma once

#include "analysis/replay/graph.h"
#include "analysis/replay/scenario.h"

namespace waitscope::analysis {

// An edge whose source the replay has reached.
struct Signal {
    NodeRef target;
    double time;       // In the replay.
    double last_work;  // How long the source had gone on since its last gate.
};

// Replays one location, as far as its gates let it. All that it knows of the replay is its shift:
// how much later than in the recording it is, at the point that it has reached.
class Sweep {
public:
    Sweep(const Partition& partition, const Scan& scan, const DependencyGraph& graph,
          const Scenario& scenario, LocationId location);

    // Goes on to the next gate that lacks an input, and calls send(signal) for the edges that it
    // passes. It stops early when that returns false.
    template <class Send>
    [[gnu::always_inline]] void advance(Send&& send) {
        for (;;) {
            const Gate* gate = next_gate_ < gates_.size() ? &gates_[next_gate_] : nullptr;
            const uint32_t end = gate != nullptr ? raw(gate->held_call) : UINT32_MAX;
            while (next_edge_ < call_edges_ && edges_[next_edge_].source < end) {
                const Edge& edge = edges_[next_edge_++];
                work_until(CallId{edge.source});
                if (!send(Signal{edge.target, static_cast<double>(edge.time) + shift_,
                                 static_cast<double>(edge.time - last_gate_end_)})) {
                    return;
                }
            }
            if (gate == nullptr || at_gates_[next_gate_].inputs < gate->inputs) {
                return;
            }
            pass(*gate);
        }
    }

    // Returns true if the signal is the last that the sweep was stopped for.
    [[gnu::always_inline]] bool reach_gate(const Signal& signal) {
        const size_t index = signal.target.index;
        Inputs& inputs = at_gates_[index];
        inputs.latest =
            std::max(inputs.latest, rules_.empty() ? signal.time : time_by_rule(signal));
        ++inputs.inputs;
        return index == next_gate_ && inputs.inputs == gates_[index].inputs;
    }

    // Adds the junction's edges to `signals`, if this was its last input.
    void reach_junction(const Signal& signal, std::vector<Signal>& signals);

    // When the gate at which it stands was passed in the recording, if it stands at one.
    std::optional<Ticks> stopped_at() const;
    // Lets it through that gate, with the wait that it had there.
    void force_gate();

    // Goes on to the location's end, once it has passed all gates.
    void finish() { work_until(none<CallId>); }
    double shift() const { return shift_; }
    double shift_at_finalize() const { return shift_at_finalize_; }

private:
    struct Inputs {
        double latest = -0x1p62;
        uint32_t inputs = 0;
    };

    [[gnu::always_inline]] void work_until(CallId call) {
        if (call >= finalize_) [[unlikely]] {
            reach_finalize();
        }
        add_work(call);
    }

    [[gnu::always_inline]] void add_work(CallId call) {
        if (!growth_.empty()) {
            const size_t end =
                call == none<CallId> ? calls_.time_log.size() : calls_[call].checkpoint;
            double added = 0;
            calls_.time_log.for_each(std::exchange(logged_until_, std::max(logged_until_, end)),
                                     end, [&](uint32_t path, Ticks time) {
                                         added += growth_[path] * static_cast<double>(time);
                                     });
            shift_ += added;
        }
        for (; next_change_ != changes_end_ && next_change_->before <= call; ++next_change_) {
            shift_ += next_change_->ticks - next_change_->recorded;
        }
    }

    // The recorded wait is part of the call's time, and is scaled with it. So that much is taken
    // away here, and the new wait is added.
    [[gnu::always_inline]] void pass(const Gate& gate) {
        work_until(gate.call);
        const Call& call = calls_[gate.call];
        const double latest = at_gates_[next_gate_].latest;
        if (gate.from == Gate::at_start) {
            shift_ = latest - static_cast<double>(gate.ready);
            last_gate_end_ = call.enter;
        } else {
            const double factor = growth_.empty() ? 1 : growth_[raw(call.path)] + 1;
            const double from = static_cast<double>(call.enter) + shift_ -
                                factor * static_cast<double>(call.enter - gate.from);
            const double wait = rules_.empty() || waits_at(gate) ? std::max(0.0, latest - from) : 0;
            shift_ += wait - factor * static_cast<double>(gate.ready - gate.from);
            last_gate_end_ = call.leave;
        }
        ++next_gate_;
    }

    void reach_finalize();
    double time_by_rule(const Signal& signal) const;
    bool waits_at(const Gate& gate) const;

    const CallTable& calls_;
    const Column<Gate>& gates_;
    const Column<Junction>& junctions_;
    const Column<Edge>& edges_;
    const size_t call_edges_;
    // These two are by local call path, or empty. A growth is a factor less 1.
    std::vector<double> growth_;
    std::vector<GateRule> rules_;
    size_t last_waiting_gate_ = 0;  // Of those with the rule WaitAtLast.
    RowRef<Portion> next_change_;
    RowRef<Portion> changes_end_;

    Column<Inputs> at_gates_;
    Column<Inputs> at_junctions_;
    size_t next_gate_ = 0;
    size_t next_edge_ = 0;
    size_t logged_until_ = 0;
    Ticks last_gate_end_;
    CallId finalize_;  // None once it is reached.
    bool has_reached_finalize_ = false;
    double shift_ = 0;
    double shift_at_finalize_ = 0;
};

}  // namespace waitscope::analysis
