#include <fmt/core.h>

#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

void benchmark_exports(const Path& scratch, Scorecard& scorecard, uint32_t ranks) {
    const Trace trace(scratch, "ring", ranks, ring_events);
    const auto export_to = [&](const char* format) {
        return Command{"prlimit", "--nofile=256", WAITSCOPE, "export", trace.directory(),
                       "--to",    format,         "-o",      format};
    };
    const std::vector<Run> runs =
        compare({trace.read(), export_to("perfetto"), export_to("ctf")}, scratch, 5);
    for (const auto& [format, run] : {std::pair("Perfetto", runs[1]), std::pair("CTF", runs[2])}) {
        const std::string name = fmt::format("{}, {} ranks", format, ranks);
        time_ratio(scorecard, name + ": time / libotf2's", run, runs[0], 4);
        scorecard.at_most(name + ": MiB", run.peak_mib, 300, "");
    }
}

}  // namespace

void benchmark_formats(const Path& scratch, Scorecard& scorecard) {
    for (const uint32_t ranks : {2, 64, 4096}) {
        benchmark_exports(scratch, scorecard, ranks);
    }
}

}  // namespace waitscope::bench
