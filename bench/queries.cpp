// What SQL takes beyond the analysis.

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "generated_trace.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

struct Question {
    const char* what;
    const char* sql;
    const char* in_perfetto;  // Its export has no sizes of messages, so their places stand in.
};

constexpr Question questions[] = {
    {"grouping all messages",
     "select sender, receiver, count(*), sum(bytes) from messages group by sender, receiver",
     "select a.track_id, b.track_id, count(*) from flow join slice a on a.id = slice_out "
     "join slice b on b.id = slice_in group by 1, 2"},
    {"joining waits to messages",
     "select m.bytes, count(*), sum(w.seconds) from waits w join messages m on m.id = w.message "
     "group by m.bytes",
     "select count(*), sum(b.dur) from flow join slice b on b.id = slice_in where b.name = "
     "'MPI_Waitall'"}};

// The analysis varies by more than a question takes, so statements around that read the clock. Its
// tables are made in between.
void time_question(const Trace& halo, const Question& question, const Path& scratch,
                   Scorecard& scorecard) {
    constexpr int rounds = 5;
    const std::string script =
        fmt::format("{0}; {1}; {0}", "select julianday('now') * 86400 as now", question.sql);
    std::vector<double> beyond;
    std::vector<double> in_all;
    for (int round = 0; round < rounds; ++round) {
        const Run whole =
            run({WAITSCOPE, "query", halo.directory(), "--format", "csv", script}, scratch);
        const std::vector<std::string> lines = lines_of(whole.output);
        beyond.push_back(std::stod(lines.back()) -
                         std::stod(*std::next(std::ranges::find(lines, "now"))));
        in_all.push_back(whole.seconds);
    }
    scorecard.at_most(fmt::format("{}, s", question.what), median(beyond), 1,
                      fmt::format("{:.2f} s with the analysis", median(in_all)));
}

// The peer is a command that takes a trace and SQL, like a script around `trace_processor_shell`.
void time_perfetto(const Trace& halo, const Path& scratch) {
    const char* peer = std::getenv("TRACE_PROCESSOR");
    if (peer == nullptr) {
        fmt::print("Perfetto's trace processor is not timed, since TRACE_PROCESSOR is not set\n");
        return;
    }
    const Path exported = scratch / "halo.pftrace";
    run({WAITSCOPE, "export", halo.directory(), "--to", "perfetto", "-o", exported}, scratch);
    for (const Question& question : questions) {
        const Run whole = run({peer, exported, question.in_perfetto}, scratch);
        fmt::print("Perfetto, loading and {}: {:.1f} s, {:.0f} MiB\n", question.what, whole.seconds,
                   whole.peak_mib);
    }
}

}  // namespace

void benchmark_queries(const Path& scratch, Scorecard& scorecard) {
    const Trace halo(scratch, {MPIRUN, "-n", "2", HALO, "450000"});
    for (const Question& question : questions) {
        time_question(halo, question, scratch, scorecard);
    }
    time_perfetto(halo, scratch);
}

}  // namespace waitscope::bench
