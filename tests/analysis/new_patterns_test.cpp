#include <gmock/gmock.h>
#include <otf2/otf2.h>

#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

// The wait is found, is blamed on rank 0's "extra", and is unknown to `--patterns scalasca`.
Analysed expect_wait(TestTrace& t, const std::string& metric, uint32_t rank, double seconds) {
    Analysed a = t.analyze();
    EXPECT_EQ(a.value(metric, rank), seconds) << metric;
    EXPECT_GT(a.value("delay", 0, "extra"), 0) << metric;
    EXPECT_EQ(t.analyze(as_scalasca).total(metric), 0) << metric;
    return a;
}

TEST(Probe, WaitsUntilTheSendBegins) {
    TestTrace t(2);
    t[0].call("extra", 0, 30).send(30, 31, 1);
    t[1].call("MPI_Probe", 5, 32).recv(33, 34, 0);
    const Analysed a = expect_wait(t, "mpi_probe_wait", 1, 25);
    EXPECT_EQ(a.value("critical_path", 0, "extra"), 30);
    EXPECT_EQ(a.total("mpi_latesender"), 0);
}

TEST(Probe, ThatIsMatchedIsTheReceivesPosting) {
    TestTrace t(2);
    t[0].call("extra", 0, 30).send(30, 31, 1);
    t[1].enter(5, "MPI_Mprobe").at(32, MpiIrecvRequest{1}).leave(32, "MPI_Mprobe");
    t[1].call("MPI_Mrecv", 33, 34, arrival(0, 1));
    expect_wait(t, "mpi_probe_wait", 1, 25);
}

TEST(Polling, CountsTheTestsBeforeTheSendButNotTheWorkBetweenThem) {
    TestTrace t(2);
    t[0].call("extra", 0, 31).send(31, 32, 1);
    t[1].irecv(0, 1).call("MPI_Test", 0, 3).call("work", 3, 10).call("MPI_Test", 10, 14);
    t[1].call("MPI_Test", 30, 32).call("MPI_Test", 40, 41, arrival(0, 1));
    expect_wait(t, "mpi_polling_wait", 1, 3 + 4 + 1);
}

TEST(Polling, LeavesTheWorkBeforeTheSendOffTheCriticalPath) {
    TestTrace t(2);
    t[0].call("extra", 0, 30).send(30, 31, 1);
    t[1].irecv(0, 1).call("MPI_Test", 0, 2).call("work", 2, 20).call("MPI_Test", 20, 22);
    t[1].call("work", 22, 40).call("MPI_Test", 40, 41, arrival(0, 1));
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("critical_path", 0, "extra"), 30);
    EXPECT_EQ(a.value("critical_path", 1, "work"), 10);
    EXPECT_EQ(a.total("critical_path"), 41);
}

TEST(Polling, WorksForIprobeAndForSends) {
    TestTrace t(2);
    t[0].call("extra", 0, 20).send(20, 21, 1).recv(60, 61, 1);
    t[1].call("MPI_Iprobe", 0, 5)
        .call("MPI_Iprobe", 10, 15)
        .call("MPI_Iprobe", 22, 23)
        .recv(23, 24, 0);
    t[1].isend(30, 0, 1).call("MPI_Test", 31, 38).call("MPI_Test", 62, 63, MpiIsendComplete{1});
    const Analysed a = expect_wait(t, "mpi_polling_wait", 1, 17);
    EXPECT_EQ(a.value("mpi_polling_wait", 1, "MPI_Iprobe"), 10);
}

TEST(LateReceiver, InSendrecvAndWaitallCountsAfterTheLateSender) {
    TestTrace t(3);
    t[0].call("extra", 0, 20).recv(20, 21, 1).call("extra", 21, 60).recv(60, 61, 1);
    t[1].call("MPI_Sendrecv", 2, 21, MpiSend{0, world, 0, 8}, MpiRecv{2, world, 0, 8});
    t[1].isend(40, 0, 1).irecv(40, 2).call("MPI_Waitall", 41, 62, MpiIsendComplete{1},
                                           arrival(2, 2));
    t[2].send(5, 6, 1).send(43, 44, 1);
    const Analysed a = expect_wait(t, "mpi_latereceiver_combined", 1, 15 + 17);
    EXPECT_EQ(a.total("mpi_latesender"), 3 + 2);
}

TEST(NonBlockingCollective, IsWaitedForInItsWaitInOrderOfStarts) {
    const auto done = [](uint64_t request) {
        return NonBlockingCollectiveComplete{
            CollectiveOp::Allreduce, world, no_root, 8, 8, request};
    };
    TestTrace t(2);
    t[0].call("MPI_Iallreduce", 0, 1, NonBlockingCollectiveRequest{1}).call("extra", 1, 40);
    t[0].call("MPI_Iallreduce", 40, 41, NonBlockingCollectiveRequest{2})
        .call("MPI_Waitall", 41, 43, done(1), done(2));
    t[1].call("MPI_Iallreduce", 0, 1, NonBlockingCollectiveRequest{1})
        .call("MPI_Iallreduce", 1, 2, NonBlockingCollectiveRequest{2});
    t[1].call("work", 2, 10).call("MPI_Wait", 10, 42, done(2)).call("MPI_Wait", 42, 43, done(1));
    expect_wait(t, "mpi_icollective_wait", 1, 30);
}

template <class... Events>
void expect_collective_wait(const std::string& metric, const std::string& call,
                            const Events&... events) {
    TestTrace t(2);
    OTF2_GlobalDefWriter* writer = t.definitions().library_writer();
    OTF2_GlobalDefWriter_WriteRmaWin(writer, 0, 0, raw(world), 0);
    OTF2_GlobalDefWriter_WriteIoHandle(writer, 0, 0, 0, 0, 0, raw(world), OTF2_UNDEFINED_IO_HANDLE);
    t[0].call("extra", 0, 30).call(call, 30, 32, events...);
    t[1].call(call, 10, 32, events...);
    expect_wait(t, metric, 1, 20);
}

TEST(Collectives, ThatScalascaSkipsHaveWaitsOfTheirOwn) {
    const auto end = [](CollectiveOp op) { return MpiCollectiveEnd{op, world, no_root, 8, 8}; };
    const auto on_window = [](CollectiveOp op) {
        return RmaCollectiveEnd{op, 1, {}, no_root, 0, 0};
    };
    expect_collective_wait("mpi_alltoallv_wait", "MPI_Alltoallv", end(CollectiveOp::Alltoallv));
    expect_collective_wait("mpi_alltoallv_wait", "MPI_Alltoallw", end(CollectiveOp::Alltoallw));
    expect_collective_wait("mpi_comm_create_wait", "MPI_Comm_split",
                           end(CollectiveOp::CreateHandle));
    expect_collective_wait("mpi_file_wait", "MPI_File_write_all", IoOperationBegin{{}, 1, 2, 8, 0});
    expect_collective_wait("mpi_file_open_wait", "MPI_File_open", IoCreateHandle{});
    expect_collective_wait("mpi_rma_wait_at_create", "MPI_Win_create",
                           on_window(CollectiveOp::CreateHandle));
    expect_collective_wait("mpi_rma_wait_at_free", "MPI_Win_free",
                           on_window(CollectiveOp::DestroyHandle));
    expect_collective_wait("mpi_rma_wait_at_fence", "MPI_Win_fence",
                           on_window(CollectiveOp::Barrier));
}

TEST(Scan, HasACauseUnlessAskedToBeScalasca) {
    TestTrace t(2);
    t[0].call("extra", 0, 30)
        .collective("MPI_Scan", 30, 31, {CollectiveOp::Scan, world, no_root, 8, 8});
    t[1].collective("MPI_Scan", 0, 32, {CollectiveOp::Scan, world, no_root, 8, 8});
    EXPECT_EQ(t.analyze().value("delay", 0, "extra"), 30);
    EXPECT_EQ(t.analyze(as_scalasca).total("delay"), 0);
}

TEST(Neighbours, AreThoseOfTheGridAndAreNotGuessedWithoutOne) {
    TestTrace t(4);
    const uint32_t dimension = 0;
    OTF2_GlobalDefWriter_WriteCartDimension(t.definitions().library_writer(), 0, 0, 4,
                                            OTF2_CART_PERIODIC_FALSE);
    OTF2_GlobalDefWriter_WriteCartTopology(t.definitions().library_writer(), 0, 0, raw(world), 1,
                                           &dimension);
    const CommRef graph = t.comm({0, 1, 2, 3});
    t[0].call("extra", 0, 30);
    for (uint32_t rank = 0; rank < 4; ++rank) {
        t[rank].collective("MPI_Neighbor_alltoall", rank == 0 ? 30 : 10, 31,
                           {CollectiveOp::Alltoall, world, no_root, 8, 8});
        t[rank].collective("MPI_Neighbor_alltoall", 40 + rank, 50,
                           {CollectiveOp::Alltoall, graph, no_root, 8, 8});
    }
    const Analysed a = expect_wait(t, "mpi_neighbor_wait", 1, 20);
    EXPECT_EQ(a.total("mpi_neighbor_wait") + a.total("mpi_wait_nxn"), 20);
    EXPECT_THAT(a.problems(), Contains(Pair("missing_records", 1)));
}

TEST(InterCommunicator, MakesRanksWaitOnlyForTheOtherGroup) {
    TestTrace t(3);
    const CommRef bridge = t.inter_comm({0, 1}, {2});
    t[0].call("extra", 0, 30)
        .barrier(30, 31, bridge)
        .collective("MPI_Bcast", 50, 51, {CollectiveOp::Bcast, bridge, root_is_self, 8, 0});
    t[1].barrier(5, 31, bridge)
        .collective("MPI_Bcast", 32, 33, {CollectiveOp::Bcast, bridge, root_in_this_group, 0, 0});
    t[2].barrier(10, 31, bridge)
        .collective("MPI_Bcast", 40, 52, {CollectiveOp::Bcast, bridge, 0, 0, 8});
    t[1].call("MPI_Send", 70, 71, MpiSend{0, bridge, 0, 8});
    t[2].call("MPI_Recv", 63, 72, MpiRecv{1, bridge, 0, 8});
    const Analysed a = expect_wait(t, "mpi_intercomm_wait", 2, 10);
    EXPECT_THAT(a.by_location("mpi_intercomm_barrier_wait"), ElementsAre(0, 5, 20));
    EXPECT_EQ(a.total("mpi_latesender"), 7);
}

class Window : public testing::Test {
protected:
    Window() {
        OTF2_GlobalDefWriter_WriteRmaWin(t.definitions().library_writer(), 0, 0, raw(world), 0);
    }
    RmaGroupSync with(uint64_t rank) { return {1, {}, t.group({rank})}; }

    TestTrace t{3};
};

TEST_F(Window, AFenceIsEarlyUntilTheLastTransferToIt) {
    const RmaCollectiveEnd fence{CollectiveOp::Barrier, 1, {}, no_root, 0, 0};
    t[0].call("extra", 0, 18)
        .call("MPI_Put", 18, 20, RmaPut{{}, 1, 64, 1})
        .call("MPI_Win_fence", 30, 31, fence);
    t[1].call("MPI_Win_fence", 5, 31, fence);
    t[2].call("MPI_Win_fence", 5, 31, fence);
    const Analysed a = expect_wait(t, "mpi_rma_wait_at_fence", 1, 25);
    EXPECT_THAT(a.by_location("mpi_rma_early_fence"), ElementsAre(0, 15, 0));
    EXPECT_THAT(a.by_location("mpi_rma_pairsync_unneeded_count"), ElementsAre(2, 2, 3));
    EXPECT_EQ(a.total("bytes_put"), 64);
}

TEST_F(Window, ALatePostHoldsUpWhicheverCallSpansIt) {
    t[0].call("extra", 0, 20)
        .call("MPI_Win_post", 20, 21, with(1))
        .call("MPI_Win_wait", 30, 31, with(1));
    t[0].call("MPI_Win_post", 50, 51, with(1)).call("MPI_Win_wait", 60, 61, with(1));
    t[1].call("MPI_Win_start", 2, 22, with(0)).call("MPI_Win_complete", 23, 24, with(0));
    t[1].call("MPI_Win_start", 40, 41, with(0))
        .call("MPI_Put", 43, 52, RmaPut{{}, 0, 8, 1})
        .call("MPI_Win_complete", 53, 54, with(0));
    EXPECT_EQ(expect_wait(t, "mpi_rma_sync_late_post", 1, 18).total("mpi_rma_comm_late_post"), 7);
}

TEST_F(Window, AnEarlyWaitLastsUntilTheOriginCompletes) {
    t[0].call("MPI_Win_start", 1, 2, with(1))
        .call("MPI_Put", 9, 10, RmaPut{{}, 1, 8, 1})
        .call("extra", 10, 30);
    t[0].call("MPI_Win_complete", 30, 31, with(1));
    t[1].call("MPI_Win_post", 0, 1, with(0)).call("MPI_Win_wait", 2, 32, with(0));
    EXPECT_EQ(expect_wait(t, "mpi_rma_early_wait", 1, 28).total("mpi_rma_late_complete"), 20);
}

TEST_F(Window, OnlyConflictingLocksHoldEachOtherUp) {
    const auto lock = [](LockType type) { return RmaRequestLock{{}, 2, 0, type}; };
    const RmaReleaseLock unlock{{}, 2, 0};
    t[0].call("MPI_Win_lock", 0, 1, lock(LockType::Exclusive))
        .call("extra", 1, 20)
        .call("MPI_Win_unlock", 20, 21, unlock);
    t[1].call("MPI_Win_lock", 5, 22, lock(LockType::Shared)).call("MPI_Win_unlock", 40, 41, unlock);
    t[2].call("MPI_Win_lock", 9, 10, lock(LockType::Shared))
        .call("MPI_Get", 11, 45, RmaGet{{}, 2, 8, 1})
        .call("MPI_Win_unlock", 46, 47, unlock);
    EXPECT_EQ(expect_wait(t, "mpi_rma_sync_lock_competition", 1, 16)
                  .total("mpi_rma_comm_lock_competition"),
              10);
}

TEST(MissingRecords, AreReportedAndNotGuessed) {
    TestTrace t(2);
    t[0].call("MPI_Ibarrier", 0, 1).call("MPI_Wait", 1, 30).call("MPI_Mrecv", 30, 31);
    t[1].call("MPI_Ibarrier", 29, 30);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.problems(), ElementsAre(Pair("missing_records", 3)));
    EXPECT_TRUE(a.result.statistics.empty());
}

// Rank 0 is late twice. Its first send must not seem to have lasted for as long as rank 1 polled.
TEST(Polling, PutsTheTwoSidesInStepWhereItEnds) {
    TestTrace t(2);
    t[0].call("first", 0, 30).send(30, 31, 1).call("second", 31, 51).send(51, 52, 1);
    t[1].irecv(0, 1).call("MPI_Test", 0, 10).call("MPI_Test", 10, 20).call("MPI_Test", 20, 30);
    t[1].call("MPI_Test", 30, 31, arrival(0, 1)).recv(31, 52, 0);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("delay", 0, "first"), 30);
    EXPECT_EQ(a.value("delay", 0, "second"), 20);
    EXPECT_EQ(a.value("delay", 0, "MPI_Send"), 0);
}

TEST(Polling, WorkBetweenThePollsCanCauseALaterWait) {
    TestTrace t(2);
    t[0].call("first", 0, 25).send(25, 26, 1).barrier(26, 43);
    t[1].irecv(0, 1).call("MPI_Test", 0, 1).call("other", 1, 20).call("MPI_Test", 20, 21);
    t[1].call("other", 21, 42).call("MPI_Test", 42, 42, arrival(0, 1)).barrier(42, 43);
    EXPECT_GT(t.analyze().value("delay_barrier", 1, "other"), 15);
}

}  // namespace

}  // namespace waitscope::test
