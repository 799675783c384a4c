#include "analysis/replay/replay.h"

#include <map>

#include "analysis/replay/sweep.h"
#include "exchange/outgoing.h"

namespace waitscope::analysis {
namespace {

// Lets the sweeps of all locations take turns, until all are done.
class Scheduler {
public:
    Scheduler(const Partition& partition, const Scan& scan, const DependencyGraph& graph,
              const Scenario& scenario)
        : partition_(partition),
          own_(partition.locations()),
          ready_(own_.begin(), own_.end()),
          outgoing_(partition.exchange()) {
        sweeps_.reserve(own_.size());
        for (const LocationId location : own_) {
            sweeps_.emplace_back(partition, scan, graph, scenario, location);
        }
    }

    const Sweep& sweep_of(LocationId location) const { return sweeps_[own_.offset(location)]; }

    void run() {
        do {
            while (!(ready_.empty() && signals_.empty()) && !outgoing_.is_full()) {
                if (signals_.empty()) {
                    advance_next();
                } else {
                    const Signal signal = signals_.back();
                    signals_.pop_back();
                    deliver(signal);
                }
            }
        } while (outgoing_.swap([&](const Signal& signal) { deliver(signal); }) || break_cycle());
        for (Sweep& sweep : sweeps_) {
            sweep.finish();
        }
    }

private:
    [[gnu::flatten]] void advance_next() {
        const LocationId location = ready_.back();
        ready_.pop_back();
        sweeps_[own_.offset(location)].advance([&](const Signal& signal) {
            deliver(signal);
            const bool must_pause =
                outgoing_.is_full() || signals_.size() >= exchange::Outgoing<Signal>::capacity;
            if (must_pause) [[unlikely]] {
                ready_.push_back(location);
            }
            return !must_pause;
        });
    }

    void deliver(const Signal& signal) {
        const LocationId location = signal.target.location;
        if (!own_.contains(location)) {
            outgoing_.add(partition_.owner_of(location), signal);
        } else if (signal.target.is_junction != 0) {
            sweeps_[own_.offset(location)].reach_junction(signal, signals_);
        } else if (sweeps_[own_.offset(location)].reach_gate(signal)) {
            ready_.push_back(location);
        }
    }

    // Where clocks disagree or records are missing, gates can seem to need each other. The one that
    // was passed first goes on without its inputs.
    bool break_cycle() {
        struct Stopped {
            Ticks time;
            LocationId location;
        };
        std::vector<Stopped> first;
        for (const LocationId location : own_) {
            const std::optional<Ticks> time = sweep_of(location).stopped_at();
            if (time && (first.empty() || *time < first.front().time)) {
                first = {{*time, location}};
            }
        }
        if (partition_.exchange().size() > 1) {
            first = partition_.exchange().join(first);
        }
        const auto chosen = std::ranges::min_element(first, {}, &Stopped::time);
        if (chosen != first.end() && own_.contains(chosen->location)) {
            sweeps_[own_.offset(chosen->location)].force_gate();
            ready_.push_back(chosen->location);
        }
        return chosen != first.end();
    }

    const Partition& partition_;
    const IdRange<LocationId> own_;
    std::vector<Sweep> sweeps_;
    std::vector<LocationId> ready_;
    std::vector<Signal> signals_;  // From junctions, and not yet delivered.
    exchange::Outgoing<Signal> outgoing_;
};

// A time in the recording and in the replay.
struct Times {
    double recorded = -0x1p62;
    double replayed = -0x1p62;

    void keep_latest(const Times& other) {
        *this = {std::max(recorded, other.recorded), std::max(replayed, other.replayed)};
    }
};

// The locations of one MPI_COMM_WORLD, or all those of a run without MPI.
struct WorldTimes {
    uint32_t world = 0;
    double start = 0x1p62;
    Times end{};
    Times working{};  // The longest time from MPI_Init to MPI_Finalize.

    void add(const WorldTimes& other) {
        start = std::min(start, other.start);
        end.keep_latest(other.end);
        working.keep_latest(other.working);
    }
};

// A process's other threads end when its first does, however much longer they would sleep.
std::vector<WorldTimes> times_of_worlds(const Partition& partition, const Scan& scan,
                                        const Scheduler& scheduler) {
    std::map<uint32_t, WorldTimes> worlds;
    for (const LocationId location : partition.locations()) {
        const ProcessId process = partition.process_of(location);
        const LocationFacts& facts = scan.locations[location];
        const CallTable& calls = scan.calls[location];
        const Column<DeviceWork>& work = scan.devices.work[location];
        const bool is_first = partition.first_location_beside(location) == location;
        if (!partition.takes_part(process) || calls.paths.empty() || (!is_first && work.empty())) {
            continue;
        }
        const Sweep& sweep = scheduler.sweep_of(location);
        const auto end = static_cast<double>(is_first ? facts.last_time : work.back().end);
        const auto working = static_cast<double>(working_ticks(facts, calls));
        const uint32_t world = partition.definitions().processes[process].world.value_or(0);
        worlds.try_emplace(world, WorldTimes{world})
            .first->second.add(
                {world,
                 static_cast<double>(facts.first_time),
                 {end, end + sweep.shift()},
                 is_first ? Times{working, working + sweep.shift_at_finalize()} : Times{}});
    }
    std::vector<WorldTimes> own;
    own.reserve(worlds.size());
    for (const auto& [world, times] : worlds) {
        own.push_back(times);
    }
    return own;
}

// A world that began after another had ended, as in a script, moves with that one's end.
Prediction predict(const Definitions& definitions, const std::vector<WorldTimes>& parts) {
    std::map<uint32_t, WorldTimes> by_number;
    for (const WorldTimes& part : parts) {
        by_number[part.world].add(part);
    }
    std::vector<WorldTimes> worlds;
    worlds.reserve(by_number.size());
    for (const auto& [number, times] : by_number) {
        worlds.push_back(times);
    }
    std::ranges::stable_sort(worlds, {}, &WorldTimes::start);
    Times end;
    Times working;
    for (WorldTimes& world : worlds) {
        if (end.recorded <= world.start) {
            world.end.replayed += end.replayed - end.recorded;
        }
        end.keep_latest(world.end);
        working.keep_latest(world.working);
    }
    return {definitions.seconds(end.replayed - end.recorded),
            definitions.seconds(working.replayed - working.recorded)};
}

}  // namespace

// With several partitions the scenarios take turns, since all must use the exchange in one order.
std::vector<Prediction> replay(const Partition& partition, const Scan& scan,
                               const DependencyGraph& graph, std::span<const Scenario> scenarios) {
    std::vector<std::vector<WorldTimes>> times(scenarios.size());
    const auto run = [&](size_t index) {
        Scheduler scheduler(partition, scan, graph, scenarios[index]);
        scheduler.run();
        times[index] = times_of_worlds(partition, scan, scheduler);
    };
    if (partition.exchange().size() == 1) {
        parallel_for(scenarios.size(), run);
    } else {
        for (size_t index = 0; index < scenarios.size(); ++index) {
            run(index);
        }
    }
    std::vector<Prediction> predictions;
    predictions.reserve(times.size());
    for (const std::vector<WorldTimes>& own : times) {
        predictions.push_back(predict(partition.definitions(), partition.exchange().join(own)));
    }
    return predictions;
}

}  // namespace waitscope::analysis
