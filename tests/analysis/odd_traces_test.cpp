#include <gmock/gmock.h>
#include <otf2/otf2.h>

#include "base/error.h"
#include "support/test_trace.h"
#include "trace/properties.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::HasSubstr;

TEST(CallingContexts, BecomeCallPaths) {
    TestTrace t(2);
    const auto context = [&](uint32_t ref, const std::string& region, uint32_t parent) {
        OTF2_GlobalDefWriter_WriteCallingContext(t.definitions().library_writer(), ref,
                                                 raw(t.region(region)), UINT32_MAX, parent);
        return CallingContextRef{ref};
    };
    const CallingContextRef solve = context(70, "solve", 900);
    const CallingContextRef solve_later = context(71, "solve", 900);
    const CallingContextRef main = context(900, "main", UINT32_MAX);
    const CallingContextRef send = context(5, "MPI_Send", 900);
    t[0].at(0, CallingContextSample{solve, 3, {}}).at(10, CallingContextSample{solve_later, 1, {}});
    t[0].at(20, CallingContextSample{solve, 2, {}})
        .at(30, CallingContextEnter{send, 2})
        .at(30, MpiSend{1, world, 0, 8});
    t[0].at(31, CallingContextLeave{send}).at(35, CallingContextSample{main, 1, {}});
    t[1].recv(0, 32, 0);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("time", 0, "main/solve"), 30);
    EXPECT_EQ(a.value("visits", 0, "main/solve"), 2);
    EXPECT_EQ(a.value("time", 0, "/main"), 4);
    EXPECT_EQ(a.value("delay", 0, "main/solve"), 30);
    EXPECT_TRUE(a.problems().empty());
}

TEST(CallingContexts, AGapWithoutASampleIsLikeTheLastOneWithOne) {
    TestTrace t(1);
    const auto context = [&](const std::string& region, CallingContextRef parent) {
        return t.definitions().add_context(t.region(region), "", 0, parent, {});
    };
    const CallingContextRef main = context("main", none<CallingContextRef>);
    const CallingContextRef solve = context("solve", main);
    const CallingContextRef call = context("MPI_Wtime", context("exchange", main));
    for (uint64_t start = 0; start < 50; start += 10) {
        t[0].at(start, CallingContextEnter{call, 3}).at(start + 1, CallingContextLeave{call});
        if (start == 10) {
            t[0].at(15, CallingContextSample{solve, 2, {}});
        }
    }
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("time", 0, "main/exchange"), 9);
    EXPECT_EQ(a.value("time", 0, "main/solve"), 27);
}

TEST(Counters, BecomeMetrics) {
    TestTrace t(1);
    OTF2_GlobalDefWriter* writer = t.definitions().library_writer();
    const auto member = [&](uint32_t ref, const std::string& name, OTF2_MetricMode mode,
                            int64_t exponent) {
        const uint32_t text = raw(t.definitions().string(name));
        OTF2_GlobalDefWriter_WriteMetricMember(writer, ref, text, text, 0, mode, OTF2_TYPE_UINT64,
                                               OTF2_BASE_DECIMAL, exponent, text);
    };
    member(0, "cycles", OTF2_METRIC_ACCUMULATED_START, 0);
    member(1, "time", OTF2_METRIC_ABSOLUTE_NEXT, 3);
    const uint32_t members[] = {0, 1};
    OTF2_GlobalDefWriter_WriteMetricClass(writer, 0, 2, members, 0, 0);
    OTF2_GlobalDefWriter_WriteMetricInstance(writer, 1, 0, 0, 0, 0);
    const auto read = [&](uint64_t time, uint64_t cycles, uint64_t level) -> Lane& {
        const TypedValue values[] = {{ValueType::Uint64, (uint64_t{1} << 62) + cycles},
                                     {ValueType::Uint64, level}};
        return t[0].at(time, Metric{MetricRef{1}, values});
    };
    read(0, 0, 2).enter(0, "main");
    read(10, 7, 6).enter(10, "f");
    read(40, 107, 0).leave(40, "f").leave(40, "main");
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("cycles", 0, "main/f"), 100);
    EXPECT_EQ(a.total("cycles"), 107);
    EXPECT_EQ(a.total("counter:time"), 5000);
    EXPECT_EQ(a.total("time"), 40);
}

TEST(Streams, InsideAProcessAreStreamsAndTheirRmaRecordsAreCopies) {
    TestTrace t(1);
    t[0].call("main", 0, 50);
    const LocationRef ref{77};
    t.definitions().add_location(ref, "CUDA[0:7]", otf2::LocationType::AcceleratorStream, 0, {});
    t.definitions().write_translation(ref, {});
    Lane stream(t, t.definitions().paths().events(ref));
    stream.at(5, RmaGet{{}, 0, 4096, 42})
        .at(9, RmaOpCompleteBlocking{{}, 42})
        .call("kernel", 10, 30)
        .close();
    const Analysed a = t.analyze();
    EXPECT_EQ(a.result.profile.locations.back().kind, LocationKind::Stream);
    EXPECT_EQ(a.value("device_copies", 1, "COPY TO DEVICE"), 4);
    EXPECT_EQ(a.total("device_time"), 24);
    EXPECT_EQ(a.total("bytes_device"), 4096);
    EXPECT_EQ(a.total("comp"), 50);
}

TEST(Gaps, KeepMessagesFromBeingPairedOneOff) {
    TestTrace t(2);
    const auto gap = [](Lane& lane) -> Lane& {
        return lane.at(20, MeasurementOnOff{MeasurementMode::Off})
            .at(30, MeasurementOnOff{MeasurementMode::On});
    };
    // One message is received in the gap, and another is sent in it. Tag 1 is not affected.
    gap(t[0].send(5, 6, 1).send(15, 16, 1)).send(50, 51, 1).send(70, 71, 1, 1);
    gap(t[1].recv(2, 7, 0)).recv(31, 32, 0).recv(49, 52, 0).recv(60, 72, 0, 1);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("mpi_latesender"), 3 + 10);
    EXPECT_EQ(a.problems(),
              (std::map<std::string, uint64_t>{{"unmatched_receive", 2}, {"unmatched_send", 2}}));
}

TEST(Threads, WithoutTeamRecordsAreProfiledAndReported) {
    TestTrace t(1, 2);
    t[0].call("main", 0, 9);
    t.thread(0, 1).call("work", 0, 5);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("time"), 14);
    EXPECT_THAT(a.result.problems.at(0).message(),
                HasSubstr("thread 1 has no fork or team records"));
}

TEST(Limits, ACallStackThatNeverEndsIsRefused) {
    TestTrace t(1);
    const RegionRef region = t.region("f");
    for (int depth = 0; depth < 1'100'000; ++depth) {
        t[0].at(0, Enter{region});
    }
    EXPECT_THAT([&] { t.analyze(); },
                testing::ThrowsMessage<Error>(HasSubstr("1,048,576 nested calls")));
}

class Hang : public testing::Test {
protected:
    Hang() {
        t.definitions().add_parameter({}, pending::parameter);
        t.definitions().add_attribute(AttributeRef{0}, pending::comm, ValueType::Comm);
        t.definitions().add_attribute(AttributeRef{1}, pending::peer, ValueType::Uint32);
        t.definitions().add_attribute(AttributeRef{2}, pending::tag, ValueType::Uint32);
    }

    void block(uint32_t rank, const std::string& call, pending::Kind kind,
               uint32_t peer = pending::any) {
        const Attribute attributes[] = {{AttributeRef{0}, {ValueType::Comm, 0}},
                                        {AttributeRef{1}, {ValueType::Uint32, peer}},
                                        {AttributeRef{2}, {ValueType::Uint32, 7}}};
        t[rank].enter(10, call).at(10, ParameterUnsignedInt{{}, static_cast<uint64_t>(kind)},
                                   attributes);
    }

    std::string first_problem() { return t.analyze().result.problems.at(0).message(); }

    TestTrace t{3};
};

TEST_F(Hang, ACycleIsADeadlock) {
    block(0, "MPI_Barrier", pending::Kind::Collective);
    block(1, "MPI_Recv", pending::Kind::Receive, 0);
    block(2, "MPI_Barrier", pending::Kind::Collective);
    EXPECT_EQ(first_problem(),
              "deadlock: rank 0 in MPI_Barrier; rank 1 in MPI_Recv from 0 (tag 7)");
}

TEST_F(Hang, SendsAloneShowOneInAnyToolsTrace) {
    t[0].enter(1, "MPI_Ssend").at(1, MpiSend{1, world, 3, 8});
    t[1].enter(1, "MPI_Send").at(1, MpiSend{0, world, 4, 8});
    EXPECT_EQ(first_problem(),
              "deadlock: rank 0 in MPI_Ssend to 1 (tag 3); rank 1 in MPI_Send to 0 (tag 4)");
}

TEST_F(Hang, AMessageOnItsWayIsNoDeadlock) {
    t[0].send(1, 2, 1, 7);
    block(0, "MPI_Recv", pending::Kind::Receive, 1);
    block(1, "MPI_Recv", pending::Kind::Receive, 0);
    EXPECT_THAT(first_problem(), testing::StartsWith("blocked at the end"));
}

TEST_F(Hang, WithoutACycleTheRankThatAllWaitForIsNamed) {
    t[0].enter(0, "solve");
    block(1, "MPI_Allreduce", pending::Kind::Collective);
    block(2, "MPI_Allreduce", pending::Kind::Collective);
    EXPECT_EQ(
        first_problem(),
        "blocked at the end: ranks 1-2 in MPI_Allreduce. They wait for rank 0, which was in solve");
}

}  // namespace

}  // namespace waitscope::test
