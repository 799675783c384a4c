#include <gmock/gmock.h>

#include "otf2/conventions.h"
#include "report/terminal.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A call or a piece of work with its `stack_id`.
Lane& tagged(TestTrace& t, Lane& lane, const std::string& name, uint64_t from, uint64_t to,
             uint64_t id, const std::vector<ParameterUnsignedInt>& links = {}, uint64_t group = 0) {
    const Attribute tags[] = {otf2::number_attribute(attribute_ref::stack_id, id),
                              otf2::number_attribute(attribute_ref::bytes, 100),
                              otf2::number_attribute(attribute_ref::group, group)};
    lane.at(from, Enter{t.region(name)}, tags);
    for (const ParameterUnsignedInt& link : links) {
        lane.at(from, link);
    }
    return lane.leave(to, name);
}

class Devices : public testing::Test {
protected:
    Devices() { otf2::define_conventions(t.definitions()); }

    void launch(uint32_t rank, uint64_t time, uint64_t id) {
        tagged(t, t[rank], "cudaLaunchKernel", time, time, id);
    }

    TestTrace t{2};
    Lane& gpu = t.stream(0, 0);  // Location 1.
};

TEST_F(Devices, AWaitInMpiIsBlamedOnTheOtherRanksKernel) {
    t[0].enter(0, "main");
    launch(0, 0, 1);
    tagged(t, gpu, "slow", 0, 50, 1);
    tagged(t, t[0], "cudaDeviceSynchronize", 0, 50, 2).send(50, 51, 1).leave(52, "main");
    t[1].enter(0, "main").recv(0, 51, 0).leave(51, "main");
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("cuda_kernel_wait", 0), 50);
    EXPECT_EQ(a.value("delay_device", 1, "slow"), 50);
    EXPECT_EQ(a.value("delay_latesender_longterm", 1, "slow"), 50);
    EXPECT_EQ(a.value("critical_path", 1, "slow"), 50);
    EXPECT_EQ(a.total("critical_path"), 52);
    ASSERT_EQ(a.result.findings.size(), 1);
    EXPECT_EQ(a.result.findings[0].seconds, 100);
    EXPECT_EQ(a.path_name(a.result.findings[0].cause->path), "/slow");
    EXPECT_THAT(report::diagnosis(a.result, false),
                HasSubstr("Rank 0 waits for its device, which costs 100 s"));
    EXPECT_EQ(t.analyze(as_scalasca).total("cuda_kernel_wait"), 0);
}

TEST_F(Devices, ALateLaunchIsBlamedOnTheHostsWorkAndNotOnItsWait) {
    t[0].enter(0, "main");
    launch(0, 0, 1);
    tagged(t, t[0], "cudaStreamSynchronize", 0, 10, 2).call("prepare", 10, 40);
    launch(0, 40, 3);
    tagged(t, t[0], "cudaStreamSynchronize", 40, 48, 4).leave(50, "main");
    tagged(t, gpu, "first", 0, 10, 1);
    tagged(t, gpu, "second", 42, 47, 3);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("device_idle"), 32);
    EXPECT_EQ(a.total("device_late_launch"), 30);
    EXPECT_EQ(a.value("delay_device", 0, "prepare"), 30);
    EXPECT_EQ(a.total("cuda_kernel_wait"), 10 + 5) << "the launch's latency is the runtime's";
    EXPECT_EQ(a.total("critical_path"), 50);
    EXPECT_EQ(a.total("time"), 50 + 15);
}

TEST_F(Devices, AnEmptyStreamCostsNothingWhileAnotherKeepsTheDeviceBusy) {
    Lane& second = t.stream(0, 0);
    launch(0, 0, 1);
    launch(0, 0, 2);
    t[0].call("prepare", 0, 60);
    launch(0, 60, 3);
    tagged(t, gpu, "long", 0, 50, 1);
    tagged(t, second, "short", 0, 5, 2);
    tagged(t, second, "short", 60, 65, 3);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("device_unfed"), 45);
    EXPECT_EQ(a.total("device_late_launch"), 10);
    EXPECT_EQ(a.total("delay"), 10);
}

TEST_F(Devices, AStreamWaitsForAnotherByTheRecordsOrByTheTimes) {
    Lane& stated = t.stream(0, 0);
    Lane& inferred = t.stream(0, 0);
    for (const uint64_t id : {1, 2, 3}) {
        launch(0, 0, id);
    }
    tagged(t, t[0], "cudaDeviceSynchronize", 0, 71, 4);
    tagged(t, gpu, "producer", 0, 40, 1);
    tagged(t, stated, "consumer", 60, 70, 2, {{parameter_ref::awaits, 1}});
    tagged(t, inferred, "other", 41, 42, 3);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("device_stream_wait"), ElementsAre(0, 0, 40, 40, 0));
    EXPECT_EQ(a.total("cuda_kernel_wait"), 70);
    EXPECT_EQ(a.value("critical_path", 1, "producer"), 40);
    EXPECT_GT(a.value("delay_device_longterm", 1, "producer"), 50);
}

TEST_F(Devices, ACallWaitsForWhatItSaysAndNotForWhatEndsLast) {
    Lane& second = t.stream(0, 0);
    launch(0, 0, 1);
    launch(0, 0, 2);
    tagged(t, t[0], "cudaEventSynchronize", 0, 30, 3, {{parameter_ref::awaits, 1}});
    tagged(t, gpu, "wanted", 0, 20, 1);
    tagged(t, second, "unrelated", 0, 29, 2);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("delay_device", 1, "wanted"), 20);
    EXPECT_EQ(a.total("delay_device"), 20);
}

TEST_F(Devices, ABlockingCopyWaitsForTheKernelAndThenForItself) {
    launch(0, 0, 1);
    tagged(t, t[0], "cudaMemcpy", 5, 41, 2);
    tagged(t, gpu, "kernel", 0, 30, 1);
    tagged(t, gpu, "Memcpy DtoH", 30, 40, 2);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("cuda_kernel_wait"), 25);
    EXPECT_EQ(a.total("cuda_copy_wait"), 10);
    EXPECT_EQ(a.total("bytes_device"), 100);
    EXPECT_EQ(a.total("device_kernel_count"), 1);
    EXPECT_EQ(a.total("device_copy_count"), 1);
    EXPECT_EQ(a.total("critical_path"), 41);
}

TEST_F(Devices, ScorePsTracesArePairedByOrderAndTheWaitGoesToTheCallee) {
    t[0].call("clEnqueueNDRangeKernel", 0, 1).call("prepare", 1, 20);
    t[0].call("clEnqueueNDRangeKernel", 20, 21).enter(21, "clFinish");
    t[0].call("WAIT FOR COMMAND QUEUE", 22, 45).leave(46, "clFinish");
    gpu.call("clip", 1, 5).call("COMPUTE IDLE", 5, 21).call("clip", 21, 40);
    gpu.at(40, RmaPut{{}, 0, 64, 42}).at(44, RmaOpCompleteBlocking{{}, 42});
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("device_late_launch"), 16);
    EXPECT_EQ(a.total("device_idle"), 16);
    EXPECT_EQ(a.total("device_kernels"), 23);
    EXPECT_EQ(a.value("opencl_kernel_wait", 0, "WAIT FOR COMMAND QUEUE"), 18);
    EXPECT_EQ(a.value("opencl_copy_wait", 0, "WAIT FOR COMMAND QUEUE"), 4);
    EXPECT_EQ(a.total("bytes_device"), 64);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST_F(Devices, KernelsThatCannotBePairedWithLaunchesAreNoted) {
    t[0].call("hipGraphLaunch", 0, 1).call("hipDeviceSynchronize", 1, 30);
    gpu.call("a", 1, 10).call("b", 20, 30);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("device_late_launch"), 0);
    EXPECT_EQ(a.total("hip_kernel_wait"), 29);
    EXPECT_EQ(a.problems().at("missing_records"), 2);
}

TEST_F(Devices, ACollectiveKernelWaitsForTheLastRanksAndBlamesItsExtraWork) {
    Lane& other = t.stream(1, 1);
    for (const uint64_t id : {1, 2, 3, 4, 5}) {
        launch(0, 0, id);
        launch(1, 0, id);
    }
    for (const auto& [lane, skew] : {std::pair(&gpu, 30), std::pair(&other, 0)}) {
        tagged(t, *lane, "ncclDevKernel_AllReduce", 0, 2, 1, {}, 7);
        tagged(t, *lane, "uneven", 2, 10 + skew, 2);
        tagged(t, *lane, "even", 10 + skew, 20 + skew, 3);
        tagged(t, *lane, "ncclDevKernel_AllReduce", 20 + skew, 55, 4, {}, 7);
    }
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("device_collective_wait"), ElementsAre(0, 0, 0, 30));
    EXPECT_EQ(a.value("delay_device", 1, "uneven"), 30);
    EXPECT_EQ(a.total("delay"), 30);
}

TEST_F(Devices, CollectiveKernelsWithoutAGroupMustOverlapToBeOne) {
    launch(0, 0, 1);
    launch(1, 0, 1);
    tagged(t, gpu, "ncclKernel_AllReduce", 0, 10, 1);
    tagged(t, t.stream(1, 1), "ncclKernel_AllReduce", 20, 30, 1);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("device_collective_wait"), 0);
    EXPECT_EQ(a.problems().at("missing_records"), 2);
}

TEST_F(Devices, EfficienciesCountEachDeviceOnceHoweverManyUseIt) {
    t[0].call("main", 0, 100);
    t[1].call("main", 0, 100);
    gpu.call("kernel", 0, 40);
    t.stream(0, 0).call("Memcpy HtoD", 30, 80);
    t.stream(1, 0).call("kernel", 20, 60);
    t.stream(1, 1).call("kernel", 0, 20);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("device_overlap"), 10);
    const analysis::DeviceFactors factors = a.result.efficiency.devices.value();
    EXPECT_DOUBLE_EQ(factors.parallel, (60.0 + 20) / 2 / 100);
    EXPECT_DOUBLE_EQ(factors.load_balance, 40.0 / 60);
    EXPECT_DOUBLE_EQ(factors.communication, 60.0 / 80);
    EXPECT_DOUBLE_EQ(factors.orchestration, 0.8);
}

TEST_F(Devices, ALaunchIsOnTheCriticalPathUntilItsWorkStarts) {
    t[0].enter(0, "main");
    tagged(t, t[0], "cudaLaunchKernel", 1, 100, 1);
    tagged(t, t[0], "cudaDeviceSynchronize", 100, 110, 2).leave(111, "main");
    tagged(t, gpu, "kernel", 98, 110, 1);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("critical_path", 0, "cudaLaunchKernel"), 97);
    EXPECT_EQ(a.total("critical_path"), 111);
}

TEST_F(Devices, ACallThatOnlyDescribesWorkWaitsForNone) {
    launch(0, 0, 1);
    t[0].call("cudaGraphAddMemcpyNode", 0, 10).call("cudaGraphAddMemFreeNode", 10, 20);
    tagged(t, gpu, "kernel", 0, 9, 1);
    EXPECT_EQ(t.analyze().total("cuda_kernel_wait"), 0);
}

TEST_F(Devices, NoLaunchIsLateAcrossAPause) {
    launch(0, 0, 1);
    t[0].at(10, MeasurementOnOff{MeasurementMode::Off})
        .at(50, MeasurementOnOff{MeasurementMode::On});
    launch(0, 50, 9);
    tagged(t, gpu, "kernel", 0, 10, 1);
    tagged(t, gpu, "kernel", 50, 60, 9);
    EXPECT_EQ(t.analyze().total("device_late_launch"), 0);
}

}  // namespace
}  // namespace waitscope::test
