#pragma once

#include "analysis/findings/finding.h"
#include "analysis/replay/balance.h"
#include "analysis/replay/replay.h"

namespace waitscope::analysis {

// A cure, and where to apply it.
struct Trial {
    struct Target {
        CallPathId path;
        double factor = 1;  // For the cures that shorten the path's time.
    };

    Cure cure = Cure::None;
    std::vector<Target> targets{};
};

struct Outcome {
    double gain = 0;  // In seconds.
    Unevenness unevenness{};
};

// Replays the cures that the first partition thinks of. All partitions must make the same calls.
class Trials {
public:
    Trials(const Partition& partition, const Scan& scan, const DependencyGraph& graph,
           const Peers& ranks, const Phases& phases)
        : partition_(partition), scan_(scan), graph_(graph), ranks_(ranks), phases_(phases) {}

    // `others` are replayed alongside, and their predictions are added to `predictions`.
    std::vector<Outcome> run(const std::vector<Trial>& of_first_partition,
                             std::vector<Scenario> others,
                             std::vector<Prediction>& predictions) const;

private:
    std::vector<Trial> shared(const std::vector<Trial>& trials) const;
    Scenario scenario_of(const Trial& trial, Unevenness& unevenness) const;

    const Partition& partition_;
    const Scan& scan_;
    const DependencyGraph& graph_;
    const Peers& ranks_;
    const Phases& phases_;
};

}  // namespace waitscope::analysis
