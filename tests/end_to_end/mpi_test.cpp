#include <regex>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Plant {
    const char* scenario;
    const char* metric;
    const char* call;

    friend std::ostream& operator<<(std::ostream& out, const Plant& plant) {
        return out << plant.scenario;
    }
};

class Planted : public Shell, public testing::WithParamInterface<Plant> {};

TEST_P(Planted, WaitIsFoundByRun) {
    const Plant& plant = GetParam();
    const Outcome run =
        sh(std::string("waitscope run -o out -- $MPIRUN -n 2 planted ") + plant.scenario);
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, testing::ContainsRegex("[12]\\. Rank 1 waits .*for rank 0"));
    EXPECT_THAT(run.err, HasSubstr(plant.call));
    const Analysed a = valid_archive();
    EXPECT_THAT(a.value(plant.metric, 1, plant.call), about_the_planted_time);
    EXPECT_THAT(a.problems(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Mpi, Planted,
                         testing::Values(Plant{"late_sender", "mpi_latesender", "MPI_Recv"},
                                         Plant{"late_receiver", "mpi_latereceiver", "MPI_Ssend"},
                                         Plant{"persistent", "mpi_latesender", "MPI_Waitall"},
                                         Plant{"probe", "mpi_probe_wait", "MPI_Probe"},
                                         Plant{"split", "mpi_comm_create_wait", "MPI_Comm_split"},
                                         Plant{"barrier", "mpi_barrier_wait", "MPI_Barrier"},
                                         Plant{"allreduce", "mpi_wait_nxn", "MPI_Allreduce"},
                                         Plant{"bcast", "mpi_latebroadcast", "MPI_Bcast"},
                                         Plant{"reduce", "mpi_earlyreduce", "MPI_Reduce"},
                                         Plant{"scan", "mpi_earlyscan", "MPI_Scan"},
                                         Plant{"ibarrier", "mpi_icollective_wait", "MPI_Wait"},
                                         Plant{"neighbours", "mpi_neighbor_wait",
                                               "MPI_Neighbor_allgather"},
                                         Plant{"fence", "mpi_rma_wait_at_fence", "MPI_Win_fence"},
                                         Plant{"epoch", "mpi_rma_early_wait", "MPI_Win_wait"},
                                         Plant{"file", "mpi_file_open_wait", "MPI_File_open"},
                                         Plant{"finalize", "mpi_finalize_wait", "MPI_Finalize"}));

class Mpi : public Shell {
protected:
    Analysed cover(const std::string& scenario) const {
        return record("waitscope record -o out -- $MPIRUN -n 3 coverage " + scenario);
    }

    // Every Isend and Irecv must end exactly once.
    void expect_requests_to_end() const {
        const std::string count = "otf2-print out/traces.otf2 | grep -cE ";
        EXPECT_EQ(sh(count + "'^MPI_(ISEND|IRECV_REQUEST) '").out,
                  sh(count + "'^MPI_(ISEND_COMPLETE|IRECV|REQUEST_CANCELLED) '").out);
    }
};

TEST_F(Mpi, EverySendModeIsMatched) {
    const Analysed a = cover("send_modes");
    EXPECT_THAT(a.by_location("comms_send"), Each(22));
    EXPECT_THAT(a.by_location("bytes_rcvd"), Each(88));
    expect_requests_to_end();
}

TEST_F(Mpi, EveryWaitAndTestCompletesItsRequests) {
    const Analysed a = cover("completions");
    for (const char* call : {"MPI_Wait", "MPI_Waitany", "MPI_Waitsome", "MPI_Waitall", "MPI_Test",
                             "MPI_Testany", "MPI_Testsome", "MPI_Testall"}) {
        EXPECT_EQ(a.value("comms_recv", 1, call), 200) << call;
    }
    expect_requests_to_end();
}

TEST_F(Mpi, CancelledFreedProbedAndFailedOperationsLeaveNothingUnmatched) {
    const Analysed a = cover("oddities");
    EXPECT_THAT(a.by_location("comms_recv"), Each(5));
    EXPECT_THAT(a.by_location("bytes_sent"), Each(24));
    expect_requests_to_end();
}

TEST_F(Mpi, CollectivesCountTheirBytes) {
    const Analysed a = cover("collectives");
    // Integers sent and received by rank 0, then by rank 1, which is the root.
    const std::map<std::string, std::array<double, 4>> expected{
        {"MPI_Bcast", {0, 1, 3, 1}},     {"MPI_Scatter", {0, 1, 3, 1}},
        {"MPI_Scatterv", {0, 1, 6, 2}},  {"MPI_Reduce", {1, 0, 1, 3}},
        {"MPI_Gather", {1, 0, 0, 2}},    {"MPI_Gatherv", {1, 0, 2, 6}},
        {"MPI_Allgather", {3, 3, 3, 3}}, {"MPI_Allgatherv", {2, 5, 4, 4}},
        {"MPI_Alltoall", {3, 3, 3, 3}},  {"MPI_Alltoallv", {3, 6, 6, 6}},
        {"MPI_Alltoallw", {3, 6, 6, 6}}, {"MPI_Reduce_scatter", {6, 3, 6, 6}},
        {"MPI_Scan", {3, 1, 2, 2}},      {"MPI_Exscan", {2, 0, 1, 1}},
        {"MPI_Allreduce", {2, 2, 2, 2}}, {"MPI_Reduce_scatter_block", {3, 3, 3, 3}}};
    for (const auto& [call, integers] : expected) {
        const std::array actual{
            a.value("bytes_cout", 0, call) / 4, a.value("bytes_cin", 0, call) / 4,
            a.value("bytes_cout", 1, call) / 4, a.value("bytes_cin", 1, call) / 4};
        EXPECT_EQ(actual, integers) << call;
    }
}

TEST_F(Mpi, EachCommunicatorIsDefinedOnce) {
    EXPECT_EQ(cover("communicators").total("comms_recv"), 12 * 3 + 3 * 2 + 1 + 1);
    const std::string definitions = "otf2-print -G out/traces.otf2 | grep -c ";
    EXPECT_EQ(sh(definitions + "'^COMM '").out, "18\n");  // With MPI_COMM_WORLD and _SELF.
    EXPECT_EQ(sh(definitions + "'^INTER_COMM '").out, "1\n");
}

TEST_F(Mpi, ThreadsGetLocationsOfTheirOwn) {
    const Analysed a = cover("threads");
    EXPECT_THAT(a.by_location("comms_recv"), testing::AllOf(testing::SizeIs(9), Each(200)));
}

TEST_F(Mpi, TheSystemTreeIsAMachineWithHostsAndOnlyTheRanksAreInIt) {
    const Analysed a =
        record("waitscope record -o out -- sh -c \"$MPIRUN -n 2 env planted finalize\"");
    EXPECT_EQ(a.result.profile.locations.size(), 2);
    EXPECT_EQ(a.result.profile.locations.front().host + "\n", sh("uname -n").out);
    EXPECT_EQ(sh("otf2-print -G out/traces.otf2 | grep -oE 'Class: \"[a-z]+|Domain: .*'").out,
              "Class: \"machine\nDomain: MACHINE\nClass: \"node\nDomain: SHARED_MEMORY\n");
    EXPECT_EQ(sh("ls out").out, "traces\ntraces.def\ntraces.otf2\n");
}

TEST_F(Mpi, RunWorksInsideTheLauncherAndReportsOnce) {
    const Outcome run = sh(
        "$MPIRUN -n 2 waitscope run -o out -- planted late_sender 2>&1 | grep -c 'Rank 1 waits'");
    EXPECT_EQ(run.out, "1\n");
    EXPECT_THAT(valid_archive().total("mpi_latesender"), about_the_planted_time);
}

TEST_F(Mpi, TwoLaunchesInAScriptAreTwoWorlds) {
    const Analysed a = record(R"(waitscope record -o out -- \
        sh -c "$MPIRUN -n 2 planted late_sender; $MPIRUN -n 2 planted late_sender")");
    EXPECT_THAT(a.by_location("mpi_latesender"),
                ElementsAre(0, about_the_planted_time, 0, about_the_planted_time));
}

TEST_F(Mpi, IsRecordedWhenLoadedLate) {
    const Analysed a = record(R"(waitscope record -o out -- $MPIRUN -n 2 \
        plugin_host "$BUILD/tests/programs/libplanted_plugin.so" late_sender)");
    EXPECT_THAT(a.total("mpi_latesender"), about_the_planted_time);
}

TEST_F(Mpi, FailedTestsBecomeOneCallWithACount) {
    const Outcome outcome = sh(
        "OMPI_MCA_mpi_yield_when_idle=0 waitscope record -o out -- $MPIRUN -n 2 planted polling");
    const double tests = std::stod(outcome.err.substr(outcome.err.find("tests: ") + 7));
    const Analysed a = valid_archive();
    EXPECT_EQ(a.value("visits", 1, "MPI_Test"), tests);
    EXPECT_LT(a.result.run.events, tests / 20);
    EXPECT_GT(a.value("collapsed_visits", 1, "MPI_Test"), 0.9 * tests);
    // Time for which the scheduler stops rank 1 between two tests is in neither of these.
    EXPECT_GT(a.value("mpi_polling_wait", 1), 0.15);
    EXPECT_THAT(a.value("mpi_polling_wait", 1), most_of(a.value("time", 1, "MPI_Test")));
}

TEST_F(Mpi, WorkBetweenFrequentCallsIsNamedThoughFewStepsHaveASample) {
    const Analysed a = record("waitscope record -o out -- $MPIRUN -n 2 planted fast_loop");
    EXPECT_GT(a.inclusive("time", 0, "guilty"), 0.7);
    EXPECT_GT(a.inclusive("delay", 0, "guilty"), 0.3);
    EXPECT_THAT(a.total("delay"), most_of(a.total("mpi_wait_nxn") + a.total("mpi_barrier_wait")));
}

TEST_F(Mpi, CallsThatAreNotRecordedAreFoundBySamples) {
    const Analysed a = record("waitscope record -o out -- $MPIRUN -n 1 planted unrecorded_calls");
    EXPECT_GT(a.inclusive("time", 0, "MPI_Reduce_local"), 0.15);
    EXPECT_GT(a.inclusive("time", 0, "fread"), 0.15);
}

TEST_F(Mpi, WithoutStacksAndSamplesTheArchiveHasEnterAndLeave) {
    const Analysed a = record(
        "WAITSCOPE_STACKS=off waitscope record --sample-rate 0 -o out -- $MPIRUN -n 2 planted "
        "late_sender");
    EXPECT_THAT(a.value("mpi_latesender", 1, "planted/MPI_Recv"), about_the_planted_time);
    EXPECT_EQ(sh("otf2-print out/traces.otf2 | grep -c CALLING_CONTEXT").out, "0\n");
}

TEST_F(Mpi, AWindowPairsEachMessageWithItsOwnSend) {
    ASSERT_EQ(sh("waitscope record --window 1.5:2.5 -o out -- $MPIRUN -n 2 planted steady").status,
              0);
    const Analysed a = valid_archive();
    EXPECT_THAT(a.total("comms_recv"), testing::AllOf(testing::Gt(5), testing::Lt(30)));
    EXPECT_EQ(a.result.clocks.violations, 0);
    // Paired with the send before, a receive would not have waited at all.
    EXPECT_GT(a.total("mpi_latesender"), 0.02 * (a.total("comms_recv") - 2));
    EXPECT_THAT(a.total("mpi_latesender"), most_of(a.value("time", 1, "MPI_Recv")));
    EXPECT_LE(a.problems()["unmatched_send"] + a.problems()["unmatched_receive"], 2);
}

TEST_F(Mpi, ASummaryHasTheProfileAndNoEventForEachCall) {
    const Analysed a =
        record("waitscope record --summary -o out -- $MPIRUN -n 2 planted fast_loop");
    EXPECT_EQ(a.value("visits", 1, "MPI_Allreduce"), 2000);
    EXPECT_GT(a.inclusive("time", 0, "guilty"), 0.7);
    EXPECT_LT(a.result.run.events, 500);
    EXPECT_LT(a.result.efficiency.overall.parallel, 0.8);
    EXPECT_THAT(sh("waitscope analyze out").out, HasSubstr("A summary shows no waits"));
}

// The "remote shell" starts the daemon on this machine, with a bare environment as ssh would.
TEST_F(Mpi, RanksOnAnotherHostAreRecordedFromOutsideTheLauncher) {
    if (sh("unshare -u true").status != 0) {
        GTEST_SKIP() << "this user may not make a namespace with another host name";
    }
    write_file(folder / "agent", R"(#!/bin/sh
        shift; exec env -i PATH="$PATH" TMPDIR="$TMPDIR" unshare -u sh -c "hostname other; $*")");
    const Outcome run = sh(R"(chmod +x agent; waitscope record --clock-sync -o out -- $MPIRUN \
        --mca plm_rsh_agent $PWD/agent --mca btl self,tcp --mca btl_tcp_if_include lo \
        --mca oob_tcp_if_include lo --mca if_base_do_not_resolve 1 -x TMPDIR \
        --host localhost,other -n 2 $BUILD/tests/programs/planted late_sender)");
    ASSERT_EQ(run.status, 0) << run.err;
    // Unlike ssh, the agent empties the environment where the recorder sees it.
    EXPECT_THAT(run.err, testing::HasSubstr("unshare was started without LD_PRELOAD"));
    const Analysed a = valid_archive();
    EXPECT_THAT(a.problems(), testing::ElementsAre(testing::Pair("data_loss", 1)));
    EXPECT_EQ(a.result.run.hosts, 2);
    EXPECT_THAT(a.total("mpi_latesender"), about_the_planted_time);
    EXPECT_FALSE(a.result.clocks.was_estimated);
}

TEST_F(Mpi, TheExampleIsDiagnosed) {
    const Outcome run = sh("waitscope run -- $MPIRUN -n 2 heat");
    EXPECT_EQ(run.out, sh("$MPIRUN -n 2 heat balanced").out);
    EXPECT_THAT(run.err, testing::ContainsRegex("in[ \n]+react"));
    EXPECT_THAT(run.err, testing::Not(testing::ContainsRegex("in[ \n]+([_a-z0-9]*exp|heat\\+0x)")));
    EXPECT_THAT(run.err, testing::ContainsRegex("[12]\\. Rank 1 waits .*for rank 0"));
}

TEST_F(Mpi, LammpsWaitsAsLongAsItsOwnTableSays) {
    if (!has("lmp")) {
        GTEST_SKIP() << "LAMMPS (lmp) is not installed";
    }
    const Outcome run = sh(R"(waitscope run -o out -- \
        $MPIRUN -n 2 lmp -log none -var steps 200 -in "$SOURCE/examples/imbalanced.lmp")");
    std::smatch comm;
    ASSERT_TRUE(
        std::regex_search(run.out, comm, std::regex(R"(Comm +\| (\S+) +\| \S+ +\| (\S+))")));
    const double difference = std::stod(comm[2]) - std::stod(comm[1]);
    const Analysed a = valid_archive();
    // On a busy machine LAMMPS also loses time in transfers, which its table does not tell apart.
    const std::vector<double> in_messages = a.by_location("mpi_point2point");
    EXPECT_NEAR(std::abs(in_messages[1] - in_messages[0]), difference, 0.25 + 0.2 * difference);
    EXPECT_GT(a.value("delay", 0, "LAMMPS_NS::PairLJCut::compute(int, int)"), 0.1);
    EXPECT_GT(a.value("mpi_latereceiver", 1), a.value("mpi_latereceiver", 0));
    EXPECT_THAT(a.problems(), IsEmpty());
}

}  // namespace
}  // namespace waitscope::test
