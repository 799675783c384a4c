#include <fmt/core.h>

#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

void against_libotf2(const Path& scratch, Scorecard& scorecard, const Trace& trace,
                     uint32_t ranks) {
    const std::vector<Run> runs = compare({trace.read(), trace.analyze()}, scratch, 9);
    const std::string name = fmt::format("16M events, {} ranks", ranks);
    time_ratio(scorecard, name + ": time / libotf2's", runs[1], runs[0], 1);
    scorecard.at_most(name + ": MiB", runs[1].peak_mib, 200, "");
}

// The large trace is ten times the small one, so quadratic growth would show as about 100.
void growth(const Path& scratch, Scorecard& scorecard, const std::string& name, const Trace& small,
            const Trace& large, double limit) {
    const std::vector<Run> runs = compare({small.analyze(), large.analyze()}, scratch, 5);
    time_ratio(scorecard, name + ": time / a tenth's", runs[1], runs[0], limit);
    scorecard.at_most(name + ": MiB / a tenth's", runs[1].peak_mib / runs[0].peak_mib, limit,
                      fmt::format("{:.0f} MiB / {:.0f} MiB", runs[1].peak_mib, runs[0].peak_mib));
}

}  // namespace

void benchmark_analysis(const Path& scratch, Scorecard& scorecard) {
    const Trace two_ranks(scratch, "ring", 2, ring_events);
    const Trace many_ranks(scratch, "ring", 4096, ring_events);
    against_libotf2(scratch, scorecard, two_ranks, 2);
    against_libotf2(scratch, scorecard, Trace(scratch, "ring", 64, ring_events), 64);
    against_libotf2(scratch, scorecard, many_ranks, 4096);
    const std::vector<Run> runs = compare({two_ranks.analyze(), many_ranks.analyze()}, scratch, 9);
    time_ratio(scorecard, "4096 ranks: time / 2 ranks'", runs[1], runs[0], 2);

    growth(scratch, scorecard, "160M events", two_ranks,
           Trace(scratch, "ring", 2, 10 * ring_events), 12);
    growth(scratch, scorecard, "65,536 ranks", Trace(scratch, "ring", 6554, 2 * ring_events / 10),
           Trace(scratch, "ring", 65'536, 2 * ring_events), 20);
    growth(scratch, scorecard, "100,000 paths, 1M waits", Trace(scratch, "paths", 10'000, 100'000),
           Trace(scratch, "paths", 100'000, 1'000'000), 20);
}

}  // namespace waitscope::bench
