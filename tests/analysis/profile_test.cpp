#include <gmock/gmock.h>

#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST(Profile, TimeIsExclusiveAndRecursionIsNotFolded) {
    TestTrace t(1);
    t[0].at(0, ProgramBegin{t.definitions().string("/opt/bin/app"), {}});
    t[0].enter(1, "f").enter(3, "f").call("g", 4, 8).leave(10, "f").call("g", 10, 11);
    t[0].call("g", 11, 12).leave(20, "f").at(22, ProgramEnd{0});
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("time", 0, "/app"), 3);
    EXPECT_EQ(a.value("time", 0, "app/f"), 10);
    EXPECT_EQ(a.value("time", 0, "app/f/f"), 3);
    EXPECT_EQ(a.value("visits", 0, "app/f/g"), 2);
    EXPECT_EQ(a.total("time"), 22);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST(Profile, EachKindOfCallHasItsPlaceInTheMetricTree) {
    const std::map<std::string, std::string> places{{"solve", "comp"},
                                                    {"mpi_setup", "comp"},
                                                    {"MPI_Wtime", "mpi"},
                                                    {"MPI_Initialized", "mpi_init_exit"},
                                                    {"MPI_Comm_rank", "mpi_mgmt_comm"},
                                                    {"MPI_File_open", "mpi_mgmt_file"},
                                                    {"MPI_Win_create", "mpi_mgmt_win"},
                                                    {"MPI_Barrier", "mpi_sync_collective"},
                                                    {"MPI_Win_fence", "mpi_rma_sync_active"},
                                                    {"MPI_Win_flush_all", "mpi_rma_sync_passive"},
                                                    {"MPI_Testsome", "mpi_point2point"},
                                                    {"mpi_send_", "mpi_point2point"},
                                                    {"MPI_Iallreduce", "mpi_collective"},
                                                    {"MPI_Get", "mpi_rma_communication"},
                                                    {"MPI_File_read_at", "mpi_io_individual"},
                                                    {"MPI_File_write_at_all", "mpi_io_collective"},
                                                    {"pthread_cond_wait", "pthread_conditional"}};
    TestTrace t(1);
    uint64_t time = 0;
    for (const auto& [region, metric] : places) {
        t[0].call(region, time, time + 1);
        ++time;
    }
    const Analysed a = t.analyze();
    for (const auto& [region, metric] : places) {
        EXPECT_EQ(a.value(metric, 0, region), 1) << region;
    }
    EXPECT_EQ(a.total("mpi"), 14);
    EXPECT_EQ(a.total("mpi_communication"), 4);
    EXPECT_EQ(a.total("execution"), 17);
    EXPECT_EQ(a.total("mpi_file_ops"), 3);
}

TEST(Profile, AFlushIsOverheadAndMayDelayTheNextEvent) {
    TestTrace t(1);
    t[0].enter(0, "main").at(5, BufferFlush{Timestamp{9}}).call("f", 5, 12).leave(20, "main");
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("overhead", 0, "main/TRACE BUFFER FLUSH"), 4);
    EXPECT_EQ(a.value("time", 0, "f"), 3);
    EXPECT_THAT(a.problems(), IsEmpty());
}

TEST(Profile, BadNestingIsRepairedAndCounted) {
    TestTrace t(1);
    t[0].enter(0, "main").enter(1, "outer").enter(2, "inner").leave(5, "outer").leave(6, "inner");
    t[0].call("f", 7, 9);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("time", 0, "main/outer/inner"), 3);
    EXPECT_EQ(a.value("time", 0, "main/f"), 2);
    EXPECT_THAT(a.problems(), ElementsAre(Pair("unbalanced_region", 3)));
}

TEST(Profile, TimeThatStepsBackAndUndefinedRegionsAreReported) {
    TestTrace t(1);
    t[0].enter(10, "main").at(8, Enter{RegionRef{77}}).at(15, Leave{RegionRef{77}});
    t[0].leave(20, "main");
    const Analysed a = t.analyze();
    EXPECT_EQ(a.value("time", 0, "main/(undefined region 77)"), 5);
    EXPECT_THAT(a.problems(), ElementsAre(Pair("time_order", 1), Pair("undefined_reference", 1)));
}

TEST(Profile, CopiesOfARegionAreOneRegion) {
    TestTrace t(2);
    const RegionRef copy = t.definitions().add_region({"work"}, "work");
    t[0].call("work", 0, 3);
    t[1].at(0, Enter{copy}).leave(4, "work");
    const Analysed a = t.analyze();
    EXPECT_EQ(a.result.profile.paths.size(), 1);
    EXPECT_THAT(a.problems(), IsEmpty());
}

}  // namespace
}  // namespace waitscope::test
