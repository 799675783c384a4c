#include <fmt/os.h>

#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

// Events with no more than they need, so that a gigabyte has as many as it can.
void write_chrome_trace(const Path& file, uint64_t bytes) {
    constexpr uint64_t bytes_per_step = 290;
    fmt::ostream out = fmt::output_file(file.string());
    out.print("{{\"traceEvents\":[{{}}");
    for (uint64_t step = 1; step <= bytes / bytes_per_step; ++step) {
        out.print(
            R"(,{{"ph":"X","cat":"cpu_op","name":"op{3}","pid":9,"tid":9,"ts":{1},"dur":9}},)"
            R"({{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":{1}.5,"dur":2,"args":{{"correlation":{0}}}}},)"
            R"({{"ph":"X","cat":"kernel","name":"k{3}","pid":0,"tid":7,"ts":{2},"dur":5,"args":{{"correlation":{0}}}}})",
            step, 10 * step, 10 * step + 4, step % 50);
    }
    out.print("]}}");
}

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
    write_chrome_trace(scratch / "large.json", 1'000'000'000);
    const Run import = run({WAITSCOPE, "import", "large.json", "-o", "imported"}, scratch);
    scorecard.at_most("import of JSON: MiB", import.peak_mib, 500,
                      fmt::format("{} MB in {:.1f} s",
                                  std::filesystem::file_size(scratch / "large.json") / 1'000'000,
                                  import.seconds));
    std::filesystem::remove(scratch / "large.json");
}

}  // namespace waitscope::bench
