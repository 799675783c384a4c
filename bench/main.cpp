// bench all|PART SCRATCH                  measures, and fails if a target is missed
// bench ring DIR RANKS EVENTS             writes the ring trace
// bench paths DIR PATHS WAITS             writes the trace with many call paths
// bench read ANCHOR                       the baseline
// bench waits|findings ANCHOR             analyses without the findings' replays, or with them

#include <fmt/core.h>

#include "analysis/analyze.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

int measure(const std::string& which, const Path& parent) {
    const Path scratch = std::filesystem::absolute(parent) / "bench-scratch";
    std::filesystem::remove_all(scratch);
    std::filesystem::create_directories(scratch);
    Scorecard scorecard;
    bool is_known = false;
    for (const auto& [name, part] :
         {std::pair("analysis", &benchmark_analysis), std::pair("formats", &benchmark_formats),
          std::pair("imports", &benchmark_imports), std::pair("scaling", &benchmark_scaling),
          std::pair("report", &benchmark_report), std::pair("status", &benchmark_status),
          std::pair("queries", &benchmark_queries),
          std::pair("predictions", &benchmark_predictions),
          std::pair("recording", &benchmark_recording)}) {
        if (which == name || which == "all") {
            part(scratch, scorecard);
            is_known = true;
        }
    }
    std::filesystem::remove_all(scratch);
    return is_known && scorecard.all_met() ? 0 : 1;
}

int dispatch(const Command& words) {
    if (words.at(0) == "ring" || words.at(0) == "paths") {
        const auto write = words.at(0) == "ring" ? write_ring : write_many_paths;
        write(words.at(1), static_cast<uint32_t>(std::stoul(words.at(2))), std::stoul(words.at(3)));
        return 0;
    }
    if (words.at(0) == "read") {
        fmt::print("{} events\n", read_with_libotf2(words.at(1)));
        return 0;
    }
    if (words.at(0) == "waits" || words.at(0) == "findings") {
        const otf2::ArchiveReader archive(words.at(1));
        const analysis::Analysis analysis(
            archive, {.threads = 2, .makes_findings = words.at(0) == "findings"});
        fmt::print("{} findings\n", analysis.result().findings.size());
        return 0;
    }
    return measure(words.at(0), words.at(1));
}

}  // namespace
}  // namespace waitscope::bench

int main(int argc, char** argv) {
    try {
        return waitscope::bench::dispatch({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench: %s\n", error.what());
        return 2;
    }
}
