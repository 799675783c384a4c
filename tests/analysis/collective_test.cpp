#include <gmock/gmock.h>

#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

TEST(Barrier, AllWaitForTheLastAndCompleteAfterTheFirstLeaves) {
    TestTrace t(3);
    t[0].barrier(10, 41);
    t[1].barrier(40, 43);
    t[2].barrier(25, 47);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("mpi_barrier_wait"), ElementsAre(30, 0, 15));
    EXPECT_THAT(a.by_location("mpi_barrier_completion"), ElementsAre(0, 2, 6));
    EXPECT_EQ(a.total("syncs_coll"), 3);
}

TEST(Barrier, IsMatchedWithinItsCommunicator) {
    TestTrace t(3);
    const CommRef pair = t.comm({2, 1});
    t[0].barrier(0, 1, t.comm({0})).barrier(2, 31);
    t[1].barrier(0, 11, pair).barrier(12, 31);
    t[2].barrier(10, 11, pair).barrier(30, 31);
    EXPECT_THAT(t.analyze().by_location("mpi_barrier_wait"), ElementsAre(28, 28, 0));
}

TEST(AllToAll, AllWaitForTheLast) {
    TestTrace t(2);
    const MpiCollectiveEnd end{CollectiveOp::Allreduce, world, no_root, 16, 16};
    t[0].collective("MPI_Allreduce", 5, 21, end);
    t[1].collective("MPI_Allreduce", 20, 24, end);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("mpi_wait_nxn"), ElementsAre(15, 0));
    EXPECT_THAT(a.by_location("mpi_nxn_completion"), ElementsAre(0, 3));
    EXPECT_EQ(a.total("comms_cxch"), 2);
    EXPECT_EQ(a.total("bytes_coll"), 64);
}

TEST(AllToAll, WithEmptyBlocksOnlyReceiversWaitAndOnlyForSenders) {
    TestTrace t(3);
    const CollectiveOp op = CollectiveOp::Allgatherv;
    t[0].collective("MPI_Allgatherv", 0, 11, {op, world, no_root, 0, 8});
    t[1].collective("MPI_Allgatherv", 10, 11, {op, world, no_root, 24, 8});
    t[2].collective("MPI_Allgatherv", 50, 51, {op, world, no_root, 0, 8});
    EXPECT_THAT(t.analyze().by_location("mpi_wait_nxn"), ElementsAre(10, 0, 0));
}

TEST(LateBroadcast, OnlyThoseBeforeTheRootWait) {
    TestTrace t(3);
    t[0].collective("MPI_Bcast", 5, 21, {CollectiveOp::Bcast, world, 1, 0, 8});
    t[1].collective("MPI_Bcast", 20, 21, {CollectiveOp::Bcast, world, 1, 24, 8});
    t[2].collective("MPI_Bcast", 30, 31, {CollectiveOp::Bcast, world, 1, 0, 8});
    EXPECT_THAT(t.analyze().by_location("mpi_latebroadcast"), ElementsAre(15, 0, 0));
}

TEST(EarlyReduce, TheRootWaitsForTheLastSender) {
    TestTrace t(3);
    t[0].collective("MPI_Reduce", 0, 1, {CollectiveOp::Reduce, world, 1, 8, 0});
    t[1].collective("MPI_Reduce", 5, 31, {CollectiveOp::Reduce, world, 1, 8, 24});
    t[2].collective("MPI_Reduce", 30, 31, {CollectiveOp::Reduce, world, 1, 8, 0});
    EXPECT_THAT(t.analyze().by_location("mpi_earlyreduce"), ElementsAre(0, 25, 0));
}

TEST(EarlyScan, ARankWaitsOnlyForLowerRanks) {
    TestTrace t(3);
    const MpiCollectiveEnd end{CollectiveOp::Scan, world, no_root, 8, 8};
    t[0].collective("MPI_Scan", 10, 11, end);
    t[1].collective("MPI_Scan", 30, 31, end);
    t[2].collective("MPI_Scan", 5, 32, end);
    EXPECT_THAT(t.analyze().by_location("mpi_earlyscan"), ElementsAre(0, 0, 25));
}

TEST(InitAndFinalize, InitOnlyCompletesAndFinalizeWaits) {
    TestTrace t(2);
    t[0].call("MPI_Init", 0, 20).call("MPI_Finalize", 30, 61);
    t[1].call("MPI_Init_thread", 10, 24).call("MPI_Finalize", 60, 61);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("mpi_init_completion"), ElementsAre(0, 4));
    EXPECT_THAT(a.by_location("mpi_finalize_wait"), ElementsAre(30, 0));
    EXPECT_EQ(a.total("syncs_coll"), 0);
}

TEST(Collectives, ThatAreIncompleteOrUnlikeAreReportedAndNotGuessed) {
    TestTrace t(2);
    t[0].barrier(0, 11).barrier(12, 21).barrier(22, 30);
    t[1].barrier(10, 11).collective("MPI_Bcast", 20, 21, {CollectiveOp::Bcast, world, 1, 8, 8});
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("mpi_barrier_wait"), 10);
    EXPECT_THAT(a.problems(), Contains(Pair("unmatched_collective", 2)));
}

}  // namespace
}  // namespace waitscope::test
