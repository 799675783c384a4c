#include <fmt/core.h>

#include "formats/kineto_files.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;

constexpr const char* rocprofv3_names = R"json(
    "metadata": {"pid": 40, "command": ["./app"], "node": {"hostname": "n1"}},
    "agents": [{"type": 1, "id": {"handle": 1}}, {"type": 2, "id": {"handle": 5}, "gpu_index": 3}],
    "kernel_symbols": [{"kernel_id": 1, "formatted_kernel_name": "slow()"},
                       {"kernel_id": 2, "kernel_name": "__amd_rocclr_fillBufferAligned.kd"}],
    "strings": {"buffer_records": [{"operations": ["hipLaunchKernel", "hipDeviceSynchronize"]},
                                   {"operations": ["MEMORY_COPY_DEVICE_TO_HOST"]}],
                "marker_api": [{"key": 14, "value": "prepare"}]})json";

std::string record(int start, int end, int id, const std::string& more = R"("kind": 0)") {
    return fmt::format(
        R"({{"start_timestamp": {}, "end_timestamp": {}, "correlation_id": {{"internal": {}}}, "thread_id": 40, {}}})",
        start, end, id, more);
}

std::string dispatch(int start, int end, int id, int kernel) {
    return record(
        start, end, id,
        fmt::format(
            R"("dispatch_info": {{"kernel_id": {}, "agent_id": {{"handle": 5}}, "queue_id": {{"handle": 1}}}})",
            kernel));
}

std::string rocprofv3_file(bool has_names_first) {
    const std::string records = fmt::format(
        R"("buffer_records": {{"hip_api": [{}, {}, {}], "marker_api": [{}], "kernel_dispatch": [{}, {}, {}, {}], "memory_copy": [{}]}})",
        record(1000, 1000, 11), record(4000, 4000, 12), record(4001, 6000, 13, R"("operation": 1)"),
        record(1000, 4000, 14), dispatch(1000, 2000, 11, 1), dispatch(4000, 5001, 12, 1),
        dispatch(8000, 8100, 0, 2), dispatch(0, 0, 15, 1),
        record(7000, 7500, 0, R"("kind": 1, "src_agent_id": {"handle": 5}, "bytes": 4096)"));
    return fmt::format(R"({{"rocprofiler-sdk-tool": [{{{}, {}}}]}})",
                       has_names_first ? rocprofv3_names : records,
                       has_names_first ? records : rocprofv3_names);
}

using Amd = Kineto;

TEST_F(Amd, TwoFilesInOneAreRefused) {
    EXPECT_THAT(refusal(text(rocprofv3_file(true) + rocprofv3_file(true))),
                testing::HasSubstr("more text"));
}

TEST_F(Amd, Rocprofv3sJsonHasItsWaitsWhateverTheOrderOfItsKeys) {
    for (const bool has_names_first : {true, false}) {
        const Analysed a = imported({text(rocprofv3_file(has_names_first))});
        EXPECT_EQ(nanoseconds(a.total("device_kernels")), 2001);
        EXPECT_EQ(nanoseconds(a.total("device_copies")), 600);
        EXPECT_EQ(nanoseconds(a.value("delay_device", 0, "app/prepare")), 2000);
        EXPECT_EQ(nanoseconds(a.total("hip_kernel_wait")), 1000);
        EXPECT_EQ(a.result.profile.devices.front().title(), "AMD GPU 3");
        EXPECT_EQ(a.problems(), (ProblemCounts{{"unusable_record", 1}}));
    }
}

TEST_F(Amd, ACutFileOfRocprofv3IsRefused) {
    const std::string whole = rocprofv3_file(true);
    for (size_t length = 30; length < whole.size(); length += 37) {
        EXPECT_THAT(refusal(text(whole.substr(0, length))), HasSubstr("text.json")) << length;
    }
}

TEST_F(Amd, OneOperationOfRcclThatDoesNotOverlapErasesNoOtherWait) {
    using Times = std::vector<std::pair<int, int>>;
    const auto rank = [&](int number, const Times& times) {
        std::vector<std::string> events;
        for (const auto& [start, end] : times) {
            events.push_back(span_event("kernel", "ncclDevKernel_Generic_4(ncclDevComm*)",
                                        std::to_string(start), std::to_string(end - start)));
        }
        return file(events,
                    fmt::format(R"(,"distributedInfo":{{"backend":"nccl","rank":{}}})", number),
                    fmt::format("{}.json", number));
    };
    const Analysed a = imported({rank(0, {{0, 110}, {200, 210}, {400, 510}}),
                                 rank(1, {{100, 110}, {300, 310}, {500, 510}})});
    EXPECT_EQ(nanoseconds(a.total("device_collective_wait")), 200'000);
    EXPECT_EQ(nanoseconds(a.result.run.seconds), 510'000);
}

TEST_F(Amd, TheRuntimesOwnKernelsAreCopies) {
    const Analysed a = imported({file({span_event("kernel", "__amd_rocclr_copyBuffer", "0", "5"),
                                       span_event("kernel", "gemm", "5", "7")})});
    EXPECT_EQ(nanoseconds(a.total("device_copies")), 5000);
    EXPECT_EQ(nanoseconds(a.total("device_kernels")), 7000);
}

}  // namespace
}  // namespace waitscope::test
