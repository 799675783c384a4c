#include <sstream>

#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

void benchmark_file(const Path& scratch, Scorecard& scorecard, uint32_t ranks) {
    const Trace trace(scratch, "ring", ranks, ring_events);
    const Run writing = run({WAITSCOPE, "analyze", trace.directory(), "--html", "r.html"}, scratch);
    const std::string name = fmt::format("report, {} ranks", ranks);
    scorecard.at_most(
        name + ": MB", static_cast<double>(std::filesystem::file_size(scratch / "r.html")) / 1e6,
        10, fmt::format("made in {:.1f} s and {:.0f} MiB", writing.seconds, writing.peak_mib));
    std::vector<double> paints(5);
    for (double& seconds : paints) {
        seconds = std::stod(run({"node", MEASURE_PAGE, "paint", "r.html"}, scratch).output);
    }
    scorecard.at_most(name + ": s to first paint", median(paints), 1, "");
}

void benchmark_view(const Path& scratch, Scorecard& scorecard) {
    const Trace trace(scratch, "ring", 64, 10 * ring_events);
    std::istringstream output(
        run({"node", MEASURE_PAGE, "zoom", WAITSCOPE, trace.directory()}, scratch).output);
    double usual = 0;
    double longest = 0;
    output >> usual >> longest;
    scorecard.at_most("view, 160 million events: ms of the slowest zoom", 1000 * longest, 100,
                      fmt::format("median {:.0f} ms", 1000 * usual));
}

}  // namespace

void benchmark_report(const Path& scratch, Scorecard& scorecard) {
    for (const uint32_t ranks : {2, 4096}) {
        benchmark_file(scratch, scorecard, ranks);
    }
    benchmark_view(scratch, scorecard);
}

}  // namespace waitscope::bench
