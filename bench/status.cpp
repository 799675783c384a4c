// `waitscope status` on 1,000 ranks. Two cores cannot run so many, so the journals of a running job
// of two are copied, and the copies' threads are links to the real ones' files.

#include <fcntl.h>
#include <fmt/core.h>

#include <regex>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "record/layout.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

namespace fs = std::filesystem;
namespace layout = record::layout;

constexpr uint32_t many_ranks = 1000;

void multiply(const Path& real, const Path& copy) {
    std::vector<Path> journals = entries_of(real);
    std::erase_if(journals,
                  [](const Path& file) { return file.extension() != layout::journal_suffix; });
    const std::regex rank_line("\nrank (\\S+) \\d+ \\d+");
    fs::create_directories(copy);
    for (uint32_t rank = 0; rank < many_ranks; ++rank) {
        const Path& journal = journals.at(rank % journals.size());
        const Path stem = copy / std::to_string(rank);
        File(stem.string() + layout::journal_suffix, O_WRONLY | O_CREAT | O_TRUNC)
            .write(std::regex_replace(File(journal, O_RDONLY).read_all(), rank_line,
                                      fmt::format("\nrank $1 {} {}", rank, many_ranks)));
        for (const char* suffix :
             {layout::live_suffix, layout::events_suffix, layout::nodes_suffix}) {
            const std::string of_thread = std::string(".0") + suffix;
            fs::create_symlink(Path(journal).replace_extension(of_thread),
                               stem.string() + of_thread);
        }
    }
}

void time_status(const Path& scratch, const std::string& when, Scorecard& scorecard) {
    const Path real = scratch / "job" / layout::folder_name;
    const Path many = scratch / "many";
    fs::remove_all(many);
    multiply(real, many / layout::folder_name);
    const std::vector<Run> runs =
        compare({{WAITSCOPE, "status", many},
                 {"sh", "-c", "head -qc 65536 many/*/*.journal many/*/*.live | cksum"}},
                scratch, 5);
    if (!contains(runs[0].output, "1,000 ranks, running") ||
        !contains(runs[0].output, "In the last ")) {
        throw Error("status has not seen the job move:\n" + runs[0].output);
    }
    uint64_t bytes = 0;
    for (const Path& file : entries_of(real)) {
        bytes += fs::file_size(file);
    }
    scorecard.at_most(
        "status of 1,000 ranks " + when + ", s", runs[0].seconds, 1,
        fmt::format("{:.1f} times a plain read; {} of events", runs[0].seconds / runs[1].seconds,
                    size_phrase(static_cast<double>(bytes) * many_ranks / 2)));
}

}  // namespace

// The job yields its cores, as if `status` ran on another host.
void benchmark_status(const Path& scratch, Scorecard& scorecard) {
    using namespace std::chrono_literals;
    fs::create_directory(scratch / "beside");
    const std::jthread job([&] {
        run({"sh", "-c", "\"$@\"; true", "sh", "nice", "-n", "19", WAITSCOPE, "record", "--timeout",
             "35", "-o", scratch / "job", "--", MPIRUN, "-n", "2", HALO, "2000000000"},
            scratch / "beside");
    });
    std::this_thread::sleep_for(1500ms);
    time_status(scratch, "early", scorecard);
    std::this_thread::sleep_for(10s);
    time_status(scratch, "late", scorecard);
}

}  // namespace waitscope::bench
