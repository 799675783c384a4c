// What real profiles do to the waits: clocks that differ, rounded times, and calls that block.

#include "formats/kineto_files.h"

namespace waitscope::test {
namespace {

class KinetoWaits : public Kineto {
protected:
    // Times are in microseconds.
    static std::string event(const std::string& category, const std::string& name, int64_t from,
                             int64_t to, int id, const std::string& args = "", int stream = 7) {
        return span_event(category, name, std::to_string(from), std::to_string(to - from),
                          fmt::format(R"("correlation":{}{})", id, args), stream);
    }

    static std::string call(const std::string& name, int64_t from, int64_t to, int id,
                            const std::string& args = "") {
        return event("cuda_runtime", name, from, to, id, args);
    }

    static std::string collective(const std::string& name, int64_t from, int64_t to,
                                  const std::string& ranks) {
        return event(
            "kernel", "ncclDevKernel_Generic", from, to, 0,
            fmt::format(R"(,"Process Group Ranks":"{}","Collective name":"{}")", ranks, name));
    }

    Path rank(int number, const std::string& host, const std::vector<std::string>& events) const {
        return file(
            events,
            fmt::format(R"(,"distributedInfo":{{"backend":"nccl","rank":{}}},"host_name":"{}")",
                        number, host),
            fmt::format("{}.json", number));
    }

    static int64_t microseconds(double seconds) { return std::llround(seconds * 1e6); }

    // A step in which the thread asks for an all-reduce at `start`, which is over at 1,000.
    Path gloo_rank(int number, int64_t start, const std::string& meanwhile) const {
        const auto on_host = [](const std::string& name, int64_t from, int64_t to, int thread) {
            return fmt::format(
                R"({{"ph":"X","cat":"cpu_op","name":"{}","pid":1,"tid":{},"ts":{},"dur":{}}})",
                name, thread, from, to - from);
        };
        return rank(
            number, "a",
            {on_host("load", 0, start, 1), on_host("c10d::allreduce_", start, start + 10, 1),
             on_host("gloo:all_reduce", start + 5, 1000, 2),
             on_host(meanwhile, start + 10, 1002, 1)});
    }

    const std::string launch = call("cudaLaunchKernel", 0, 0, 1);
    const std::string slow = event("kernel", "slow", 0, 10'000, 1);
};

TEST_F(KinetoWaits, WorkMaySeemToEndJustAfterTheCallThatWaitedForIt) {
    const auto wait_until = [&](int64_t end) {
        return microseconds(
            imported({file({launch, slow, call("cudaDeviceSynchronize", 0, end, 2)})})
                .total("cuda_kernel_wait"));
    };
    EXPECT_EQ(wait_until(9998), 9998);
    EXPECT_EQ(wait_until(5000), 0);
}

TEST_F(KinetoWaits, AThreadWaitsForGlooUnlessItComputesMeanwhile) {
    const Analysed idle = imported({gloo_rank(0, 100, "backward"), gloo_rank(1, 900, "backward")});
    EXPECT_EQ(microseconds(idle.value("gloo_collective_wait", 0, "backward/gloo wait")), 790);
    EXPECT_EQ(microseconds(idle.total("delay_n2n")), 790);
    EXPECT_THAT(idle.path_name(idle.result.findings.at(0).cause.value().path),
                testing::EndsWith("/load"));
    EXPECT_EQ(idle.result.run.services.size(), 2);
    EXPECT_EQ(imported({gloo_rank(0, 100, "aten::mm"), gloo_rank(1, 900, "backward")})
                  .total("gloo_collective_wait"),
              0);
    EXPECT_THAT(imported({gloo_rank(0, 100, "backward")}).result.run.notes,
                testing::Contains(testing::HasSubstr("only with the files of all ranks")));
}

TEST_F(KinetoWaits, AnAsynchronousCopyOrALaunchMayBlock) {
    const Analysed staged = imported({file({launch, slow, call("cudaMemcpyAsync", 0, 10'100, 2),
                                            event("gpu_memcpy", "copy", 10'000, 10'130, 2)})});
    EXPECT_EQ(microseconds(staged.total("cuda_kernel_wait")), 10'000);
    EXPECT_EQ(microseconds(staged.total("cuda_copy_wait")), 100);
    const auto wait_of_launch_from = [&](int64_t start) {
        return microseconds(
            imported({file({launch, slow, call("cudaLaunchKernel", start, 10'002, 2),
                            event("kernel", "next", 10'005, 10'010, 2)})})
                .total("cuda_kernel_wait"));
    };
    EXPECT_EQ(wait_of_launch_from(100), 9900);
    EXPECT_EQ(wait_of_launch_from(9950), 0);
}

TEST_F(KinetoWaits, KernelsThatOverlapOnOneStreamStillFollowEachOther) {
    std::vector<std::string> events{call("cudaStreamSynchronize", 0, 4001, 9)};
    for (int index = 0; index < 4; ++index) {
        events.push_back(call("cudaLaunchKernel", 0, 0, index + 1));
        events.push_back(event("kernel", "k", 1000L * index, 1000L * index + 1001, index + 1));
    }
    std::rotate(events.begin(), events.begin() + 1, events.end());
    const Analysed a = imported({file(events)});
    EXPECT_EQ(a.path_name(a.result.findings.at(0).cause->path), "/k");
    EXPECT_EQ(microseconds(a.value("critical_path", 1, "k") + a.value("critical_path", 2, "k")),
              4001);
    EXPECT_EQ(a.total("device_stream_wait"), 0);
}

TEST_F(KinetoWaits, AQueryDoesNotTakeASynchronisationsPlace) {
    const std::string of_the_event =
        R"(,"cuda_sync_kind":"Event Sync","wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2)";
    const Analysed a = imported(
        {file({launch, slow, call("cudaLaunchKernel", 0, 0, 3),
               event("kernel", "unrelated", 0, 10'002, 3, "", 8),
               event("cuda_sync", "", 1, 2, 4, of_the_event), call("cudaEventQuery", 1, 2, 4),
               event("cuda_sync", "", 2, 10'005, 5, of_the_event),
               call("cudaEventSynchronize", 2, 10'005, 5)})});
    EXPECT_EQ(a.path_name(a.result.findings.at(0).cause->path), "/slow");
}

TEST_F(KinetoWaits, AHostThatWasTracedForLessLongDoesNoWorkAfterThat) {
    const Analysed a = imported({file({call("cudaLaunchKernel", 0, 5, 1), slow})});
    EXPECT_EQ(microseconds(a.total("time")), 10'005);
    EXPECT_EQ(microseconds(a.value("critical_path", 1, "slow")), 10'000);
    EXPECT_EQ(a.result.efficiency.devices->parallel, 1);
}

TEST_F(KinetoWaits, ThePathGoesOnBeforeAThreadThatComesFromNowhere) {
    std::string callback = call("cudaLaunchKernel", 10'010, 10'010, 2);
    callback.replace(callback.find("\"tid\":99"), 8, "\"tid\":98");
    const Analysed a =
        imported({file({launch, slow, callback, call("cudaDeviceSynchronize", 0, 20'010, 3),
                        event("kernel", "second", 10'010, 20'011, 2, "", 8)})});
    EXPECT_EQ(microseconds(a.total("critical_path")), 20'001);
}

TEST_F(KinetoWaits, ACopyHasItsCallsSizeAndAPythonCallItsProcess) {
    const Analysed a = imported({file(
        {span_event("python_function", "f", "0", "1", "", 99), event("gpu_memcpy", "copy", 2, 3, 1),
         call("hipMemcpyWithStream", 1, 4, 1, R"(,"size":"2560")")})});
    EXPECT_EQ(a.total("bytes_device"), 2560);
    EXPECT_EQ(a.result.run.ranks, 1);
    EXPECT_EQ(a.result.run.threads, 1);
}

TEST_F(KinetoWaits, AHostIsAlignedByAnyOfItsRanksInAnyOrder) {
    std::vector<Path> files{rank(0, "a", {slow}),
                            rank(1, "b", {event("kernel", "k", 3000, 3100, 0)}),
                            rank(2, "b", {collective("allreduce", 3500, 3600, "[2, 3]")}),
                            rank(3, "a", {collective("allreduce", 400, 600, "[2, 3]")})};
    for (int order = 0; order < 4; ++order) {
        EXPECT_EQ(microseconds(imported(files).total("device_collective_wait")), 100);
        std::rotate(files.begin(), files.begin() + 1, files.end());
    }
}

TEST_F(KinetoWaits, ARootThatIsDoneEarlyMovesNoClock) {
    const Analysed a = imported({rank(0, "a", {collective("broadcast", 0, 10, "[0, 1]")}),
                                 rank(1, "b", {collective("broadcast", 500, 510, "[0, 1]")})});
    EXPECT_EQ(microseconds(a.result.run.seconds), 510);
}

TEST_F(KinetoWaits, SendsAreMatchedOnlyWithinTheirPair) {
    const auto wait_in_groups = [&](const std::string& first, const std::string& second) {
        return microseconds(imported({rank(0, "a", {collective("send", 0, 100, first)}),
                                      rank(1, "a", {collective("recv", 10, 100, first)}),
                                      rank(2, "a", {collective("send", 80, 180, second)}),
                                      rank(3, "a", {collective("recv", 80, 180, second)})})
                                .total("device_collective_wait"));
    };
    EXPECT_EQ(wait_in_groups("[0, 1]", "[2, 3]"), 10);
    EXPECT_EQ(wait_in_groups("[0, 1, 2, 3]", "[0, 1, 2, 3]"), 0);
    EXPECT_THAT(summary.notes, testing::Contains(testing::HasSubstr("are not paired")));
}

TEST_F(KinetoWaits, ARankThatTouchesAnothersDeviceSharesIt) {
    const Analysed a = imported(
        {rank(0, "a", {slow}), rank(1, "a",
                                    {event("gpu_memcpy", "copy", 0, 1, 0),
                                     event("kernel", "k", 0, 10'000, 0, R"(,"device":1)")})});
    EXPECT_EQ(a.result.run.devices, 2);
    EXPECT_EQ(a.result.efficiency.devices->load_balance, 1);
}

}  // namespace
}  // namespace waitscope::test
