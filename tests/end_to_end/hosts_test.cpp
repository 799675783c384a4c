// Recording and analysis across hosts, which are namespaces with clocks that disagree.

#include <sstream>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

class ThreeHosts : public Shell {
protected:
    void SetUp() override {
        if (const Outcome trial = sh(cluster + "true"); trial.status != 0) {
            GTEST_SKIP() << "namespaces are not allowed here: " << trial.err;
        }
    }

    // Returns the seconds that each rank has truly waited.
    std::vector<double> record_relay(const std::string& command) const {
        const Outcome outcome =
            sh(cluster + "env LD_PRELOAD=$BUILD/tests/programs/libskewed_clock.so " + command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        std::vector<double> waited(3);
        std::istringstream lines(outcome.out);
        for (size_t rank = 0; lines >> rank;) {
            lines >> waited.at(rank);
        }
        return waited;
    }

    void expect_true_waits(const std::vector<double>& truth) const {
        const Analysed analysed = analyze(folder / "out");
        ASSERT_EQ(analysed.result.profile.locations.size(), 3);
        for (uint32_t rank = 0; rank < 3; ++rank) {
            EXPECT_EQ(analysed.result.profile.locations[trace::LocationId{rank}].host,
                      "h" + std::to_string(rank + 1));
            EXPECT_GT(truth[rank], 0.5);
            EXPECT_NEAR(analysed.value("mpi_latesender", rank), truth[rank], 0.05 * truth[rank]);
        }
    }

    const std::string cluster = "$PROGRAMS/three_hosts ";
    const std::string launch = "$MPIRUN --host h1,h2,h3 -n 3 ";
};

TEST_F(ThreeHosts, WaitsComeOutRightWhenRecordedFromOutsideTheLauncher) {
    const std::vector<double> truth =
        record_relay("waitscope record -o out -- " + launch + "relay");
    expect_true_waits(truth);
    const Analysed uncorrected =
        analyze(folder / "out", {.clock_correction = analysis::ClockCorrection::Off});
    EXPECT_GT(std::abs(uncorrected.value("mpi_latesender", 1) - truth[1]), 0.5 * truth[1]);

    const Outcome together = sh(cluster + launch + "waitscope analyze out --json together.json");
    EXPECT_EQ(together.status, 0) << together.err;
    EXPECT_EQ(sh("waitscope analyze out --json - | cmp - together.json").status, 0);
}

TEST_F(ThreeHosts, AndWhenAScriptLaunchesWithAPreloadOfItsOwn) {
    write_file(folder / "job.sh",
               "$1 --host h1,h2,h3 -n 3 -x LD_PRELOAD=$2/tests/programs/libskewed_clock.so relay");
    expect_true_waits(record_relay(R"(waitscope record -o out -- sh job.sh "$MPIRUN" $BUILD)"));
}

TEST_F(ThreeHosts, AndFromInsideIt) {
    expect_true_waits(record_relay(launch + "-x LD_PRELOAD waitscope record -o out -- relay"));
}

TEST_F(ThreeHosts, AndFromTheHostsOwnDisks) {
    const std::vector<double> truth = record_relay(
        launch + "-x LD_PRELOAD sh -c 'waitscope record -o local-$(hostname) -- relay'");
    const Outcome gathered =
        sh("mkdir out; for host in local-*; do cp -r $host/. out; done; waitscope check out");
    ASSERT_EQ(gathered.status, 0) << gathered.err;
    expect_true_waits(truth);
}

TEST_F(ThreeHosts, AndWithMeasuredOffsets) {
    expect_true_waits(record_relay("waitscope record --clock-sync -o out -- " + launch + "relay"));
}

}  // namespace
}  // namespace waitscope::test
