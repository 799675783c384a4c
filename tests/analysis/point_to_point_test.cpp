#include <gmock/gmock.h>

#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST(LateSender, LastsUntilTheSendIsEntered) {
    TestTrace t(2);
    t[0].send(30, 31, 1).send(32, 33, 1).send(50, 51, 1, 0, 0);
    t[1].recv(10, 32, 0).recv(40, 41, 0).recv(45, 52, 0);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("mpi_latesender"), ElementsAre(0, 25));
    EXPECT_EQ(a.total("mpi_cls_count"), 1);
    EXPECT_EQ(a.total("mpi_sls_count"), 1);
    EXPECT_EQ(a.total("bytes_rcvd"), 16);  // The third receive claims 8 bytes, and its send none.
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST(LateSender, NeverOutlastsItsCall) {
    TestTrace t(2);
    t[0].send(30, 31, 1);
    t[1].recv(10, 20, 0);
    const Analysed a = t.analyze(as_scalasca);
    EXPECT_EQ(a.total("mpi_latesender"), 10);
    EXPECT_THAT(a.problems(), ElementsAre(Pair("clock_violation", 1)));
}

TEST(LateSender, CountsOnceInAWaitallAndNeverInATest) {
    TestTrace t(3);
    t[0].irecv(0, 1).irecv(0, 2).irecv(0, 3);
    t[0].call("MPI_Waitall", 5, 40, arrival(1, 1), arrival(2, 2));
    t[0].call("MPI_Test", 41, 50, arrival(1, 3));
    t[1].send(20, 21, 0).send(45, 46, 0);
    t[2].send(35, 36, 0);
    const Analysed a = t.analyze(as_scalasca);
    EXPECT_EQ(a.total("mpi_latesender"), 30);
    EXPECT_EQ(a.total("mpi_cls_count"), 1);
}

TEST(Matching, FollowsTheOrderOfPostingNotOfCompletion) {
    TestTrace t(2);
    t[0].send(10, 11, 1, 0, 100).send(40, 41, 1, 0, 7);
    t[1].irecv(0, 1).irecv(0, 2).call("MPI_Wait", 1, 42, arrival(0, 2));
    t[1].call("MPI_Waitany", 43, 44, arrival(0, 1));
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("mpi_latesender", 1, "MPI_Wait"), 39);
    EXPECT_EQ(a.value("bytes_rcvd", 1, "MPI_Wait"), 7);
}

TEST(Matching, KeepsTagsAndCommunicatorsApart) {
    TestTrace t(3);
    const CommRef reversed = t.comm({2, 0});
    t[0].send(1, 2, 2, 5).call("MPI_Send", 20, 21, MpiSend{0, reversed, 5, 8}).send(30, 31, 2, 6);
    t[2].call("MPI_Recv", 10, 22, MpiRecv{1, reversed, 5, 8}).recv(23, 32, 0, 6).recv(33, 34, 0, 5);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("mpi_latesender"), 10 + 7);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST(Matching, SkipsCancelledRequestsAndReportsTheUnmatched) {
    TestTrace t(2);
    t[0].isend(1, 1, 1).call("MPI_Wait", 2, 3, MpiRequestCancelled{1}).send(20, 21, 1);
    t[0].send(22, 23, 1, 9).send(24, 25, 7);
    t[1].irecv(0, 1).call("MPI_Wait", 2, 3, MpiRequestCancelled{1}).recv(10, 22, 0);
    t[1].recv(30, 31, 0, 4).irecv(32, 2).irecv(33, 2);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("mpi_latesender"), 10);
    EXPECT_EQ(a.total("comms_send"), 4);
    EXPECT_THAT(a.problems(), ElementsAre(Pair("incomplete_receive", 2),
                                          Pair("unmatched_receive", 1), Pair("unmatched_send", 2)));
}

TEST(Matching, RecordsOutsideAnyCallAreCountedAndNeverWait) {
    TestTrace t(2);
    t[0].at(20, MpiSend{1, world, 0, 8});
    t[1].enter(0, "main").at(25, MpiRecv{0, world, 0, UINT64_MAX}).leave(30, "main");
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("mpi_latesender"), 0);
    EXPECT_EQ(a.value("bytes_rcvd", 1, "main"), 8);
    EXPECT_EQ(a.value("bytes_sent", 0, "(no region)"), 8);
}

TEST(WrongOrder, ChargesEachExposedWaitByItsOwnSender) {
    TestTrace t(3);
    t[0].recv(5, 21, 1, 2).recv(22, 31, 2).recv(32, 33, 1, 1);
    t[1].send(1, 2, 0, 1).send(20, 21, 0, 2);
    t[2].send(30, 31, 0);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("mpi_lswo_same"), 15);
    EXPECT_EQ(a.total("mpi_lswo_different"), 8);
    EXPECT_EQ(a.total("mpi_latesender_wo"), 23);
    EXPECT_EQ(a.total("mpi_clswo_count"), 2);
}

TEST(WrongOrder, LooksBackAHundredWaits) {
    TestTrace t(2);
    t[0].send(0, 1, 1, 1);
    for (uint64_t time = 10; time <= 1200; time += 10) {
        t[0].send(time + 2, time + 3, 1);
        t[1].recv(time, time + 3, 0);
    }
    t[1].recv(2000, 2001, 0, 1);
    EXPECT_EQ(t.analyze().total("mpi_latesender_wo"), 200);
}

TEST(LateReceiver, LastsUntilTheReceiveIsPosted) {
    TestTrace t(2);
    t[0].send(10, 41, 1).isend(50, 1, 1).call("MPI_Wait", 52, 90, MpiIsendComplete{1});
    t[0].call("MPI_Bsend", 91, 99, MpiSend{1, world, 0, 8});
    t[1].recv(40, 41, 0).irecv(60, 1).call("MPI_Wait", 80, 90, arrival(0, 1)).recv(95, 99, 0);
    const Analysed a = t.analyze(as_scalasca);
    EXPECT_EQ(a.value("mpi_latereceiver", 0, "MPI_Send"), 30);
    EXPECT_EQ(a.value("mpi_latereceiver", 0, "MPI_Wait"), 8);
    EXPECT_EQ(a.total("mpi_clr_count"), 2);
}

TEST(LateReceiver, CountsOnceInAWaitallAndYieldsToALateSender) {
    TestTrace t(3);
    t[0].isend(0, 1, 1).isend(0, 2, 2);
    t[0].call("MPI_Waitall", 1, 30, MpiIsendComplete{1}, MpiIsendComplete{2});
    t[0].isend(40, 1, 3).irecv(40, 4).call("MPI_Waitall", 41, 70, MpiIsendComplete{3},
                                           arrival(2, 4));
    t[1].recv(10, 11, 0).recv(60, 61, 0);
    t[2].recv(20, 21, 0).send(43, 44, 0);
    const Analysed a = t.analyze(as_scalasca);
    EXPECT_EQ(a.total("mpi_latereceiver"), 19);
    EXPECT_EQ(a.total("mpi_latesender"), 2);
}

}  // namespace
}  // namespace waitscope::test
