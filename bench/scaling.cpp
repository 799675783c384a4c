#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {

void benchmark_scaling(const Path& scratch, Scorecard& scorecard) {
    const Trace trace(scratch, "ring", 64, 10 * ring_events);
    const auto on_ranks = [&](const char* ranks) {
        return Command{MPIRUN,    "--oversubscribe", "-n",        ranks, WAITSCOPE,
                       "analyze", trace.directory(), "--threads", "1"};
    };
    const Command alone{WAITSCOPE, "analyze", trace.directory(), "--threads", "2"};
    const std::vector<Run> runs = compare({alone, on_ranks("2"), on_ranks("8")}, scratch, 5);
    time_ratio(scorecard, "2 ranks: time / one process's on 2 threads", runs[1], runs[0], 1.5);
    // A launcher's peak is that of the largest process under it.
    scorecard.at_most("8 ranks: a rank's memory / one process's",
                      runs[2].peak_mib / runs[0].peak_mib, 0.25,
                      fmt::format("{:.0f} and {:.0f} MiB; took {:.1f} s", runs[2].peak_mib,
                                  runs[0].peak_mib, runs[2].seconds));
}

}  // namespace waitscope::bench
