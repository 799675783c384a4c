#include <fmt/core.h>

#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

void ring_against_libotf2(const Path& scratch, Scorecard& scorecard, const Trace& trace,
                          uint32_t ranks, double limit) {
    const std::vector<Run> runs = compare({trace.read(), trace.analyze()}, scratch, 9);
    const std::string name = fmt::format("16M events, {} ranks", ranks);
    time_ratio(scorecard, name + ": time / libotf2's", runs[1], runs[0], limit);
    scorecard.at_most(name + ": MiB", runs[1].peak_mib, 200, "");
}

// The base lacks the findings altogether, so their tally and the search for steps count as replay.
void cost_of_replays(const Path& scratch, Scorecard& scorecard, const std::string& name,
                     const Trace& trace) {
    const Path anchor = trace.directory() / "traces.otf2";
    const std::vector<Run> runs = compare(
        {{"/proc/self/exe", "waits", anchor}, {"/proc/self/exe", "findings", anchor}}, scratch, 9);
    time_ratio(scorecard, name + ": time / that without replays", runs[1], runs[0], 1.25);
}

// What users record: calling contexts, samples and non-blocking messages.
void halo_against_libotf2(const Path& scratch, Scorecard& scorecard) {
    const Trace halo(scratch, {MPIRUN, "-n", "2", HALO, "450000"});
    const Command with_page = halo.analyze() + Command{"--html", "report.html"};
    const Command limit{"--memory-limit", "128M"};
    const std::vector<Run> runs =
        compare({halo.read(), halo.analyze(), with_page, halo.analyze() + limit, with_page + limit},
                scratch, 9);
    time_ratio(scorecard, "halo: time / libotf2's", runs[1], runs[0], 1);
    time_ratio(scorecard, "halo, --html: time / libotf2's", runs[2], runs[0], 1.5);
    time_ratio(scorecard, "halo in 128M: time / unlimited", runs[3], runs[1], 2.5);
    scorecard.at_most("halo in 128M: MiB", runs[3].peak_mib, 128,
                      fmt::format("{:.0f} MiB unlimited", runs[1].peak_mib));
    time_ratio(scorecard, "halo in 128M, --html: time / unlimited", runs[4], runs[2], 2.5);
    scorecard.at_most("halo in 128M, --html: MiB", runs[4].peak_mib, 128,
                      fmt::format("{:.0f} MiB unlimited", runs[2].peak_mib));
    cost_of_replays(scratch, scorecard, "halo", halo);
}

void growth_within_a_limit(const Path& scratch, Scorecard& scorecard, const Trace& tenth) {
    const Trace whole(scratch, "ring", 2, 10 * ring_events);
    const Command limit{"--memory-limit", "256M"};
    const std::vector<Run> runs =
        compare({tenth.analyze() + limit, whole.analyze() + limit}, scratch, 5);
    time_ratio(scorecard, "160M events in 256M: time / a tenth's", runs[1], runs[0], 12);
    scorecard.at_most("160M events in 256M: MiB", runs[1].peak_mib, 256, "");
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
    halo_against_libotf2(scratch, scorecard);
    const Trace two_ranks(scratch, "ring", 2, ring_events);
    const Trace many_ranks(scratch, "ring", 4096, ring_events);
    ring_against_libotf2(scratch, scorecard, two_ranks, 2, 0.6);
    ring_against_libotf2(scratch, scorecard, Trace(scratch, "ring", 64, ring_events), 64, 1);
    ring_against_libotf2(scratch, scorecard, many_ranks, 4096, 1);
    const std::vector<Run> runs = compare({two_ranks.analyze(), many_ranks.analyze()}, scratch, 9);
    time_ratio(scorecard, "4096 ranks: time / 2 ranks'", runs[1], runs[0], 2);

    cost_of_replays(scratch, scorecard, "2 ranks", two_ranks);
    cost_of_replays(scratch, scorecard, "4096 ranks", many_ranks);
    growth_within_a_limit(scratch, scorecard, two_ranks);
    growth(scratch, scorecard, "65,536 ranks", Trace(scratch, "ring", 6554, 2 * ring_events / 10),
           Trace(scratch, "ring", 65'536, 2 * ring_events), 20);
    growth(scratch, scorecard, "100,000 paths, 1M waits", Trace(scratch, "paths", 10'000, 100'000),
           Trace(scratch, "paths", 100'000, 1'000'000), 20);
}

}  // namespace waitscope::bench
