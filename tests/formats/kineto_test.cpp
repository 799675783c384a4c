#include <fmt/format.h>
#include <zlib.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/kineto/event_fields.h"
#include "formats/kineto_files.h"

namespace waitscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(FixedPoint, IsExactWhereADoubleIsNot) {
    EXPECT_EQ(formats::fixed_point("1712195495505543.201", 3), 1712195495505543201);
    EXPECT_EQ(formats::fixed_point("-0.0015", 3), -2);
    EXPECT_EQ(formats::fixed_point("1.5e+3", 3), 1500000);
    EXPECT_EQ(formats::fixed_point("25E-4", 3), 3);
    EXPECT_EQ(formats::fixed_point("7", 3), 7000);
    for (const char* bad : {"", "-", "1e99", "0x10", "NaN", "99999999999999999999999"}) {
        EXPECT_EQ(formats::fixed_point(bad, 3), std::nullopt) << bad;
    }
}

TEST_F(Kineto, KeepsEachNanosecondAndGivesOverlappingKernelsLanes) {
    const Analysed a = imported({file({span_event("kernel", "b", "1712195495505543.201", "10.001"),
                                       span_event("kernel", "a", "1712195495505540", "3.201"),
                                       span_event("kernel", "c", "1712195495505544", "20")})});
    EXPECT_EQ(nanoseconds(a.total("device_kernels")), 33202);
    EXPECT_THAT(a.by_location("device_kernel_count"), ElementsAre(0, 2, 1));
    EXPECT_EQ(a.result.profile.locations.back().name, "stream 7, lane 2");
}

TEST_F(Kineto, SaysWhatWaitedForWhat) {
    const Analysed a = imported({file(
        {span_event("cuda_runtime", "cudaLaunchKernel", "0", "0", R"("correlation":1)"),
         span_event("cuda_runtime", "cudaLaunchKernel", "0", "0", R"("correlation":4)"),
         span_event("cuda_runtime", "cudaLaunchKernel", "0", "0", R"("correlation":5)"),
         span_event("cuda_runtime", "cudaStreamSynchronize", "0", "100", R"("correlation":6)"),
         span_event(
             "cuda_sync", "", "0", "1",
             R"("cuda_sync_kind":"Stream Wait Event","correlation":3,"wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2)",
             8),
         span_event("cuda_sync", "", "0", "100",
                    R"("cuda_sync_kind":"Stream Sync","correlation":6)", 8),
         span_event("kernel", "producer", "0", "10", R"("correlation":1)"),
         span_event("kernel", "consumer", "50", "10", R"("correlation":4)", 8),
         span_event("kernel", "unrelated", "1", "98", R"("correlation":5)", 9)})});
    EXPECT_EQ(nanoseconds(a.total("device_stream_wait")), 10'000);
    EXPECT_EQ(nanoseconds(a.total("cuda_kernel_wait")), 60'000);
    EXPECT_EQ(a.result.profile.devices.front().title(), "NVIDIA GPU 0");
}

TEST_F(Kineto, TakesStackIdBeforeCorrIdAndCorrIdWithoutIt) {
    for (const char* args : {R"("stack_id":{},"corr_id":77)", R"("corr_id":{})"}) {
        const auto id = [&](int number) { return fmt::format(fmt::runtime(args), number); };
        const Analysed a =
            imported({file({span_event("cuda_runtime", "hipLaunchKernel", "0", "0", id(1)),
                            span_event("cuda_runtime", "hipLaunchKernel", "1", "0", id(2)),
                            span_event("cuda_runtime", "hipLaunchKernel", "30", "0", id(3)),
                            span_event("rocm_kernel_dispatch", "k", "0", "10", id(1)),
                            span_event("rocm_kernel_dispatch", "k", "40", "10", id(2))})});
        EXPECT_EQ(a.total("device_late_launch"), 0) << args;
        EXPECT_THAT(a.problems(), testing::IsEmpty());
        EXPECT_EQ(a.result.profile.devices.front().kind, "AMD GPU");
    }
}

TEST_F(Kineto, RanksAreOrderedAndPutOnOneClock) {
    const Analysed a = imported(
        {rank_file(1, R"(,"baseTimeNanoseconds":1000000)", 70, 100), rank_file(0, "", 1010, 1100)});
    EXPECT_EQ(nanoseconds(a.value("device_collective_wait", 1)), 60'000);
    EXPECT_EQ(a.result.run.devices, 2) << "NCCL's ranks cannot share a device";

    rank_file(0, R"(,"host_name":"a")", 10, 100);
    rank_file(1, R"(,"host_name":"b")", 5070, 5100);
    const Analysed skewed = imported({scratch.path()});
    EXPECT_EQ(nanoseconds(skewed.value("device_collective_wait", 1)), 60'000);
    EXPECT_THAT(summary.notes, Contains(HasSubstr("aligned by the ends of their collectives")));
}

TEST_F(Kineto, CallsThatOverlapInPartAreCutWhereLeastIsLost) {
    const Analysed a = imported(
        {file({span_event("cpu_op", "outer", "0", "100"), span_event("cpu_op", "inner", "10", "91"),
               span_event("cpu_op", "next", "99", "51")})});
    EXPECT_EQ(nanoseconds(a.value("time", 0, "outer/inner")), 89'000);
    EXPECT_EQ(nanoseconds(a.value("time", 0, "(program)/next")), 51'000);
    EXPECT_THAT(summary.notes, Contains(HasSubstr("has no GPU activity")));
}

TEST_F(Kineto, ReadsFilesAsTheyAreReallyWritten) {
    const Analysed a =
        imported({text("\xef\xbb\xbf[{},\r\n"
                       R"({"ph":"B","name":"a \q \"]} )"
                       "\xff\t"
                       R"(","pid":"p","tid":"t","ts":"5"},)"
                       R"({"ph":"E","pid":"p","tid":"t","ts":7.5},)"
                       R"({"ph":"X","name":"k","pid":"6","ts":"5","dur":"1","args":)"
                       R"({"BeginNs":"5100","EndNs":"6234","dev-id":"1","pid":"p"}},)")});
    EXPECT_EQ(nanoseconds(a.value("time", 0, "a \\q \"]} \xef\xbf\xbd\t")), 2500);
    EXPECT_EQ(summary.kernel_nanoseconds, 1134);
}

TEST_F(Kineto, ABrokenFileGetsItsCause) {
    const std::string whole = read_file(file({span_event("kernel", "k", "0", "1")}));
    EXPECT_THAT(refusal(text(whole.substr(0, 60))),
                HasSubstr("text.json is truncated, at byte 60"));
    EXPECT_THAT(refusal(text("")), HasSubstr("is empty"));
    EXPECT_THAT(refusal(text("hello")), HasSubstr("neither JSON nor"));
    EXPECT_THAT(refusal(text("{\"a\": 1}")), HasSubstr("no \"traceEvents\""));
    EXPECT_THAT(refusal(text("{\"traceEvents\": []}")), HasSubstr("no GPU activity"));
    EXPECT_THAT(refusal(text("[{\"ph\" 1}]")), HasSubstr("is no valid trace"));
    EXPECT_THAT(refusal(scratch / "absent.json"), HasSubstr("No such file"));

    gzFile packed = gzopen((scratch / "packed.gz").c_str(), "wb");
    gzputs(packed, whole.c_str());
    gzclose(packed);
    EXPECT_EQ(imported({scratch / "packed.gz"}).total("device_kernel_count"), 1);
    EXPECT_THAT(refusal(text(read_file(scratch / "packed.gz").substr(0, 50))),
                HasSubstr("is truncated"));
}

std::string unpacked(const Path& file) {
    std::string content;
    gzFile packed = gzopen(file.c_str(), "rb");
    char block[1 << 16];
    for (int size = 0; (size = gzread(packed, block, sizeof(block))) > 0;) {
        content.append(block, size);
    }
    gzclose(packed);
    return content;
}

// A duration is small enough to be exact in a double.
// It may be shorter than the run, where a device first ends work from before the profile began.
void expect_a_path_as_long_as_any_stream(const Analysed& a) {
    std::map<trace::LocationId, double> busy;
    for (const profile::Cell& cell : a.result.profile.cells("device_kernels"_metric)) {
        busy[cell.location] += cell.value;
    }
    for (const auto& [stream, seconds] : busy) {
        EXPECT_GE(a.total("critical_path"), seconds);
    }
    EXPECT_LE(a.total("critical_path"), 1.001 * a.result.run.seconds);
}

TEST_F(Kineto, ACollectionHasTheKernelsThatAnotherParserFinds) {
    const char* collection = std::getenv("TEST_ARCHIVES");
    if (collection == nullptr) {
        GTEST_SKIP() << "TEST_ARCHIVES does not name a folder of traces";
    }
    size_t traces = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(collection)) {
        if (!entry.path().string().ends_with(".json.gz")) {
            continue;
        }
        SCOPED_TRACE(entry.path());
        ++traces;
        int64_t count = 0;
        int64_t total = 0;
        const nlohmann::json trace = nlohmann::json::parse(unpacked(entry.path()));
        for (const nlohmann::json& event : trace.at("traceEvents")) {
            const nlohmann::json args = event.value("args", nlohmann::json::object());
            if (event.value("cat", "") == "kernel") {
                ++count;
                total += std::llround(1000 * event.at("dur").get<double>());
            } else if (args.contains("dev-id") && !event.value("name", "").starts_with("Copy")) {
                ++count;
                total += std::stoll(args.at("DurationNs").get<std::string>());
            }
        }
        const Analysed a = imported({entry.path()});
        EXPECT_EQ(a.total("device_kernel_count"), count);
        EXPECT_EQ(nanoseconds(a.total("device_kernels")), total);
        expect_a_path_as_long_as_any_stream(a);
    }
    EXPECT_GT(traces, 0) << "there is no .json.gz file under " << collection;
}

}  // namespace
}  // namespace waitscope::test
