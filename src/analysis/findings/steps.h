#pragma once

#include <array>

#include "analysis/replay/phases.h"
#include "analysis/scan/scan.h"

namespace waitscope::analysis {

// The turns of a program's main loop.
struct Steps {
    // The set-up with the first step, three equal parts of the other steps, and what follows them.
    static constexpr size_t periods = 5;

    uint64_t count = 0;  // 0 if none were found.
    Ticks length = 0;    // Of all together.
    // An annotated region that is a step, or else a call that ends each.
    CallPathId path = none<CallPathId>;
    std::array<Ticks, periods - 1> period_ends{};

    size_t period_of(Ticks time) const {
        return static_cast<size_t>(
            std::ranges::count_if(period_ends, [&](Ticks end) { return end < time; }));
    }
};

struct StepSpan {
    Ticks start;
    Ticks end;
};

// They are those of the first rank, whose partition also gets each in `spans`. `phases` must be
// those of `ranks`. All partitions must call it together, and get the same result.
Steps find_steps(const Partition& partition, const Scan& scan, const Peers& ranks,
                 const Phases& phases, Column<StepSpan>& spans);

// For each call path, how many ticks of all locations lie before the end of the first step.
std::vector<double> time_in_set_up(const Partition& partition, const Calls& calls,
                                   const Steps& steps);

}  // namespace waitscope::analysis
