#include <fmt/core.h>

#include "workloads.h"

namespace waitscope::bench {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t ring_events = 16'000'000;

// In a process of its own: a child's peak of memory starts at that of its parent.
Path generate_ring(const Path& scratch, uint32_t ranks, uint64_t events) {
    const Path directory = scratch / fmt::format("ring-{}-{}", ranks, events);
    run({"/proc/self/exe", "ring", directory, std::to_string(ranks), std::to_string(events)},
        scratch);
    return directory / "traces.otf2";
}

}  // namespace

void benchmark_analysis(const Path& scratch, Scorecard& scorecard) {
    for (const uint32_t ranks : {2, 64, 4096}) {
        const Path trace = generate_ring(scratch, ranks, ring_events);
        const std::vector<Run> runs = compare(
            {{"/proc/self/exe", "read", trace}, {WAITSCOPE, "analyze", "--threads", "2", trace}},
            scratch, 9);
        const std::string name = fmt::format("16M events, {} ranks", ranks);
        scorecard.at_most(name + ": time / libotf2's", runs[1].seconds / runs[0].seconds, 0.5,
                          fmt::format("{:.3f} s / {:.3f} s", runs[1].seconds, runs[0].seconds));
        scorecard.at_most(name + ": MiB", runs[1].peak_mib, 160, "");
        fs::remove_all(trace.parent_path());
    }
}

}  // namespace waitscope::bench
