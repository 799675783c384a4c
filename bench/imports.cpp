// Each format is written at two sizes. A step is one of a program's loop.

#include <fmt/os.h>
#include <sqlite3.h>

#include "base/error.h"
#include "workloads.h"

namespace waitscope::bench {
namespace {

// Events with no more than they need, so that a gigabyte has as many as it can.
void write_chrome(const Path& folder, uint64_t steps) {
    fmt::ostream out = fmt::output_file((folder / "trace.json").string());
    out.print("{{\"traceEvents\":[{{}}");
    for (uint64_t step = 1; step <= steps; ++step) {
        out.print(
            R"(,{{"ph":"X","cat":"cpu_op","name":"op{3}","pid":9,"tid":9,"ts":{1},"dur":9}},)"
            R"({{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":{1}.5,"dur":2,"args":{{"correlation":{0}}}}},)"
            R"({{"ph":"X","cat":"kernel","name":"k{3}","pid":0,"tid":7,"ts":{2},"dur":5,"args":{{"correlation":{0}}}}})",
            step, 10 * step, 10 * step + 4, step % 50);
    }
    out.print("]}}");
}

void write_rocprofv3(const Path& folder, uint64_t steps) {
    fmt::ostream out = fmt::output_file((folder / "results.json").string());
    out.print(
        R"({{"rocprofiler-sdk-tool":[{{"metadata":{{"pid":9}},"agents":[],"kernel_symbols":[{{"kernel_id":0,"kernel_name":"k"}}],)"
        R"("strings":{{"buffer_records":[{{"operations":["hipLaunchKernel"]}}]}},"buffer_records":{{"other":[])");
    for (const auto& [kind, delay] : {std::pair("hip_api", 0), std::pair("kernel_dispatch", 4)}) {
        out.print(R"(,"{}":[)", kind);
        for (uint64_t step = 1; step <= steps; ++step) {
            out.print(
                R"({}{{"start_timestamp":{},"end_timestamp":{},"thread_id":9,"correlation_id":{{"internal":{}}}}})",
                step > 1 ? "," : "", 10 * step + delay, 10 * step + delay + 3, step);
        }
        out.print("]");
    }
    out.print("}}}}]}}");
}

// Two ranks, each of which launches a kernel and has one end of a message.
void write_nsight(const Path& folder, uint64_t steps) {
    constexpr const char* script = R"(
        PRAGMA journal_mode = OFF;
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
        INSERT INTO StringIds VALUES (0, 'MPI_Send'), (1, 'MPI_Recv'), (2, 'cudaLaunchKernel'), (3, 'k');
        CREATE TEMP VIEW steps AS WITH RECURSIVE each(step) AS (SELECT 1 UNION ALL SELECT step + 1 FROM each LIMIT {0})
            SELECT step FROM each;
        CREATE TABLE MPI_RANKS AS SELECT 0 AS globalTid, {1} AS rank;
        CREATE TABLE MPI_COMMUNICATORS AS
            SELECT {1} AS rank, 0 AS timestamp, 7 AS commHandle, 0 AS parentHandle, {1} AS localRank, 2 AS size;
        CREATE TABLE MPI_P2P_EVENTS AS SELECT 10 * step + 5 - {1} AS start, 10 * step + 8 AS end, 0 AS globalTid,
            {1} AS textId, 7 AS commHandle, 1 - {1} AS remoteRank, 0 AS tag, 8 AS size FROM steps;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 10 * step AS start, 10 * step + 2 AS end, 0 AS globalTid,
            2 AS nameId, step AS correlationId FROM steps;
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 10 * step + 3 AS start, 10 * step + 9 AS end, 0 AS globalPid,
            {1} AS deviceId, 1 AS contextId, 7 AS streamId, step AS correlationId, 3 AS demangledName FROM steps;)";
    for (const int rank : {0, 1}) {
        sqlite3* connection = nullptr;
        sqlite3_open((folder / fmt::format("{}.sqlite", rank)).c_str(), &connection);
        const int status = sqlite3_exec(connection, fmt::format(script, steps, rank).c_str(),
                                        nullptr, nullptr, nullptr);
        sqlite3_close(connection);
        if (status != SQLITE_OK) {
            throw Error(fmt::format("cannot write an export: {}", sqlite3_errstr(status)));
        }
    }
}

// Two ranks, of which one sends and the other receives without blocking.
void write_otf1(const Path& folder, uint64_t steps) {
    fmt::output_file((folder / "run.otf").string()).print("1:1\n2:2\n");
    fmt::output_file((folder / "run.0.def").string())
        .print("DF1G1NM\"MPI_Send\"\nDF2G1NM\"MPI_Irecv\"\nDF3G1NM\"MPI_Wait\"\n");
    fmt::ostream sender = fmt::output_file((folder / "run.1.events").string());
    fmt::ostream receiver = fmt::output_file((folder / "run.2.events").string());
    for (uint64_t time = 0; time < 10 * steps; time += 10) {
        sender.print("{:x}\n*1\nE1\nS2L8T0C0\n{:x}\n*1\nL\n", time + 5, time + 6);
        receiver.print("{:x}\n*2\nE2\n{:x}\n*2\nL\nE3\n{:x}\n*2\nR1L8T0C0\nL\n", time, time + 1,
                       time + 8);
    }
}

struct Format {
    const char* name;
    void (*write)(const Path& folder, uint64_t steps);
    uint64_t steps;
};

void benchmark_import(const Path& scratch, Scorecard& scorecard, const Format& format) {
    uint64_t bytes = 0;
    std::vector<Command> commands;
    for (const auto& [name, steps] :
         {std::pair("tenth", format.steps / 10), std::pair("whole", format.steps)}) {
        std::filesystem::create_directory(scratch / name);
        format.write(scratch / name, steps);
        commands.push_back(
            {WAITSCOPE, "import", name, "-o", std::string(name) + "-imported", "--force"});
    }
    for (const Path& file : entries_of(scratch / "whole")) {
        bytes += std::filesystem::file_size(file);
    }
    const std::vector<Run> runs = compare(commands, scratch, 3);
    const Run limited = run({WAITSCOPE, "analyze", "whole", "--memory-limit", "256M"}, scratch);
    const std::string name = fmt::format("import of {}: ", format.name);
    scorecard.at_most(name + "time / a tenth's", runs[1].seconds / runs[0].seconds, 12,
                      fmt::format("{} MB in {:.1f} s", bytes / 1'000'000, runs[1].seconds));
    scorecard.at_most(name + "MiB", runs[1].peak_mib, 500, "");
    scorecard.at_most(name + "MiB, analysed in 256M", limited.peak_mib, 256, "");
    for (const char* folder : {"tenth", "whole", "tenth-imported", "whole-imported"}) {
        std::filesystem::remove_all(scratch / folder);
    }
}

}  // namespace

void benchmark_imports(const Path& scratch, Scorecard& scorecard) {
    constexpr Format formats[] = {{"OTF 1", write_otf1, 8'000'000},
                                  {"Nsight", write_nsight, 2'000'000},
                                  {"rocprofv3", write_rocprofv3, 3'000'000},
                                  {"Chrome JSON", write_chrome, 3'400'000}};
    for (const Format& format : formats) {
        benchmark_import(scratch, scorecard, format);
    }
}

}  // namespace waitscope::bench
