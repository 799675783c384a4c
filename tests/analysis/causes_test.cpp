#include <gmock/gmock.h>

#include "report/terminal.h"
#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::ElementsAre;
using testing::HasSubstr;

Lane& start(Lane& lane) {
    return lane.enter(0, "main").call("MPI_Init", 0, 0);
}

void finish(Lane& lane, uint64_t from, uint64_t to) {
    lane.call("MPI_Finalize", from, to).leave(to, "main");
}

// Rank 0 has extra work, for which rank 1 waits, for which rank 2 waits.
Analysed pipeline() {
    TestTrace t(3);
    finish(start(t[0]).call("work", 0, 5).call("extra", 5, 45).send(45, 45, 1), 45, 46);
    finish(start(t[1]).call("work", 0, 5).recv(5, 45, 0).send(45, 45, 2), 45, 46);
    finish(start(t[2]).call("work", 0, 5).recv(5, 45, 1), 45, 46);
    return t.analyze();
}

TEST(DelayCosts, FollowAChainOfWaitsToTheWorkThatBeganIt) {
    const Analysed a = pipeline();
    EXPECT_EQ(a.value("delay_latesender", 0, "extra"), 40);
    EXPECT_EQ(a.value("delay_latesender_longterm", 0, "extra"), 40);
    EXPECT_EQ(a.total("delay"), 80);
    EXPECT_THAT(a.by_location("mpi_wait_indirect"), ElementsAre(0, 0, 40));
    EXPECT_THAT(a.by_location("mpi_wait_direct"), ElementsAre(0, 40, 0));
    EXPECT_THAT(a.by_location("mpi_wait_propagating"), ElementsAre(0, 40, 0));
    EXPECT_THAT(a.by_location("mpi_wait_terminal"), ElementsAre(0, 0, 40));
}

TEST(CriticalPath, HasItsImpactAndImbalance) {
    const Analysed a = pipeline();
    EXPECT_EQ(a.total("critical_path"), 45);
    EXPECT_NEAR(a.value("critical_path_imbalance", 0, "extra"), 40 - 40.0 / 3, 1e-9);
    EXPECT_NEAR(a.value("critical_imbalance_impact", 0, "extra"), 39 + 39, 1e-9);
    EXPECT_NEAR(a.value("imbalance_above_single", 0, "extra"), 40 - 40.0 / 3, 1e-9);
    EXPECT_NEAR(a.value("imbalance_below_singularity", 2, "extra"), 40.0 / 3, 1e-9);
}

TEST(Findings, JoinTheWaitToItsCause) {
    const Analysed a = pipeline();
    ASSERT_EQ(a.result.findings.size(), 1);
    const analysis::Finding& finding = a.result.findings.front();
    EXPECT_EQ(finding.seconds, 80);
    EXPECT_EQ(finding.chained_seconds, 40);
    EXPECT_EQ(a.path_name(finding.cause.value().path), "/main/extra");
    EXPECT_THAT(a.result.ranks_of(finding.cause->locations), ElementsAre(0));
    EXPECT_THAT(a.result.ranks_of(finding.waiters), ElementsAre(1));
    EXPECT_THAT(report::diagnosis(a.result, false),
                HasSubstr("rank 0 alone spends 40 s in extra <- main"));
}

TEST(Findings, MakeOneOfAFunctionThatIsCalledAndWaitedForInSeveralPlaces) {
    TestTrace t(2);
    start(t[0]).enter(0, "a").call("slow", 0, 30).leave(30, "a").send(30, 30, 1);
    finish(t[0].enter(30, "b")
               .call("slow", 30, 50)
               .leave(50, "b")
               .barrier(50, 50)
               .call("output", 50, 250),
           250, 250);
    finish(start(t[1]).recv(0, 30, 0).barrier(30, 50), 50, 250);
    const Analysed a = t.analyze();
    ASSERT_EQ(a.result.findings.size(), 1);
    EXPECT_EQ(a.result.findings.front().seconds, 50);
    EXPECT_EQ(a.path_name(a.result.findings.front().cause.value().path), "/main/a/slow");
    EXPECT_EQ(a.result.shutdown.value().seconds, 200);  // Larger, and kept from coming first.
    EXPECT_EQ(a.path_name(a.result.shutdown->cause.value().path), "/main/output");
}

TEST(Findings, AddUpManySmallCausesInTheirCaller) {
    TestTrace t(2);
    start(t[0]).enter(0, "solver");
    for (uint64_t time = 0; time < 200; ++time) {
        t[0].call("kernel " + std::to_string(time), time, time + 1);
    }
    finish(t[0].leave(200, "solver").barrier(200, 200), 200, 200);
    finish(start(t[1]).barrier(0, 200), 200, 200);
    const Analysed a = t.analyze();
    ASSERT_EQ(a.result.findings.size(), 1);
    EXPECT_EQ(a.path_name(a.result.findings.front().cause.value().path), "/main/solver");
}

TEST(Findings, CallAHealthyRunHealthyWhateverItsStartUp) {
    TestTrace t(2);
    finish(t[0].enter(0, "main").call("MPI_Init", 0, 500).barrier(500, 560).call("work", 560, 1560),
           1560, 1560);
    finish(t[1].enter(0, "main").call("MPI_Init", 0, 560).barrier(560, 560).call("work", 560, 1560),
           1560, 1560);
    EXPECT_THAT(report::diagnosis(t.analyze().result, false), HasSubstr("The run is healthy"));
}

TEST(Efficiency, IsTakenBetweenInitAndFinalize) {
    TestTrace t(2);
    t[0].call("setup", 0, 50)
        .call("MPI_Init", 50, 100)
        .call("work", 100, 180)
        .barrier(180, 200)
        .call("MPI_Finalize", 200, 300)
        .call("after", 300, 900);
    t[1].call("MPI_Init", 0, 100)
        .call("work", 100, 140)
        .barrier(140, 200)
        .call("MPI_Finalize", 200, 300);
    const analysis::Efficiency efficiency = t.analyze().result.efficiency;
    EXPECT_DOUBLE_EQ(efficiency.overall.parallel, 0.6);
    EXPECT_DOUBLE_EQ(efficiency.overall.load_balance, 0.75);
    EXPECT_DOUBLE_EQ(efficiency.overall.communication, 0.8);
    EXPECT_DOUBLE_EQ(efficiency.transfer.value(), 0.8);
}

TEST(Statistics, CountACollectiveOnceAndDateTheWorst) {
    TestTrace t(3);
    t[0].barrier(0, 10).barrier(10, 50).barrier(50, 53).barrier(53, 59);
    t[1].barrier(0, 10).barrier(20, 50).barrier(53, 53).barrier(59, 59);
    t[2].barrier(10, 10).barrier(50, 50).barrier(53, 53).barrier(59, 59);
    const analysis::PatternStatistics barriers = t.analyze().result.statistics.at(0);
    EXPECT_EQ(barriers.count, 4);
    EXPECT_EQ(barriers.median, (6 + 20) / 2);
    EXPECT_EQ(barriers.maximum, 70);
    ASSERT_EQ(barriers.worst.size(), 1);
    EXPECT_EQ(barriers.worst[0].start, 10);
    EXPECT_EQ(barriers.worst[0].end, 50);
}

// Long intervals are summed in blocks, and must come out as short ones do.
TEST(DelayCosts, AreExactOverLongIntervals) {
    TestTrace t(5);
    start(t[0]);
    start(t[4]);
    uint64_t time = 0;
    for (int round = 0; round < 1000; ++round, time += 3) {
        t[0].call("work", time, time + 2).recv(time + 2, time + 3, 4);
        t[4].call("other", time, time + 3).send(time + 3, time + 3, 0);
    }
    for (uint32_t rank = 1; rank <= 3; ++rank) {
        t[0].send(time, time, rank);
        start(t[rank]).recv(0, time, 0);
    }
    const Analysed a = t.analyze();
    EXPECT_NEAR(a.value("delay_latesender", 0, "work"), 3 * 2000, 1e-6);
    EXPECT_NEAR(a.value("delay_latesender_longterm", 4, "other"), 3 * 1000, 1e-6);
}

TEST(DelayCosts, EndEvenIfWaitsSeemToCauseEachOther) {
    TestTrace t(2);
    t[0].recv(0, 10, 1).call("work", 10, 20).send(20, 21, 1);
    t[1].recv(0, 10, 0).call("work", 10, 20).send(20, 21, 0);
    for (const analysis::Options& options : {as_scalasca, analysis::Options()}) {
        const Analysed a = t.analyze(options);
        EXPECT_GT(a.total("delay"), 0);
        EXPECT_LE(a.total("delay"), a.total("mpi_latesender"));
    }
}

}  // namespace

}  // namespace waitscope::test
