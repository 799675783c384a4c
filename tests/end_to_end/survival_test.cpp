// However a run ends, the program is not harmed and what it did is not lost.

#include <sys/resource.h>

#include <cstring>

#include "archive/finish.h"
#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;

constexpr double all_messages = 30000;

class DescriptorLimit {
public:
    explicit DescriptorLimit(rlim_t most) {
        ::getrlimit(RLIMIT_NOFILE, &before_);
        const rlimit lower{most, before_.rlim_max};
        ::setrlimit(RLIMIT_NOFILE, &lower);
    }
    DescriptorLimit(const DescriptorLimit&) = delete;
    DescriptorLimit& operator=(const DescriptorLimit&) = delete;
    ~DescriptorLimit() { ::setrlimit(RLIMIT_NOFILE, &before_); }

private:
    rlimit before_{};
};

class Survival : public Shell {
protected:
    Outcome record(const std::string& scenario, const std::string& options = "") const {
        return sh("waitscope record -o out " + options + " -- $MPIRUN -n 1 awkward " + scenario);
    }

    // Starts `endless` under `waitscope run`, and then runs `script` with $waitscope and $rank set.
    Outcome while_running(const std::string& script) const {
        return sh(R"sh(
            waitscope run -o out -- endless & waitscope=$!
            word() { od -An -tu8 -j$1 -N8 progress 2>/dev/null | tr -d ' '; }
            until [ "$(word 8)" -gt 20000 ] 2>/dev/null; do sleep 0.01; done
            rank=$(word 0)
            )sh" + script);
    }

    // The kill may have come between the last message's records and the count.
    void expect_every_finished_message() const {
        uint64_t finished = 0;
        std::memcpy(&finished, read_file(folder / "progress").data() + 8, sizeof(finished));
        const Analysed a = valid_archive();
        EXPECT_NEAR(a.total("comms_recv"), static_cast<double>(finished) + 0.5, 0.5);
        EXPECT_NEAR(a.total("comms_send"), static_cast<double>(finished) + 0.5, 0.5);
    }
};

TEST_F(Survival, ForkSystemAndChdirChangeNothing) {
    EXPECT_EQ(record("forks").status, 0);
    const Analysed a = valid_archive();
    EXPECT_EQ(a.total("comms_recv"), all_messages);
    EXPECT_THAT(a.problems(), testing::ElementsAre(testing::Key("unrecorded_child")));
}

TEST_F(Survival, AnyEndKeepsItsStatusAndAllEvents) {
    for (const char* scenario : {"exits", "aborts", "crashes", "closes_descriptors"}) {
        SCOPED_TRACE(scenario);
        const int plain_status = sh(std::string("$MPIRUN -n 1 awkward ") + scenario).status;
        EXPECT_EQ(record(scenario, "--force").status, plain_status);
        EXPECT_EQ(valid_archive().total("comms_recv"), all_messages);
    }
}

TEST_F(Survival, WhenWritingFailsTheProgramGoesOnAndTheLossIsReported) {
    const Outcome outcome = record("runs_out_of_space");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "done\n");
    const Analysed a = valid_archive();
    EXPECT_GT(a.total("comms_recv"), 10000);
    EXPECT_LT(a.total("comms_recv"), all_messages);
    EXPECT_THAT(sh("waitscope analyze out").err,
                testing::ContainsRegex("rank 0, from [0-9.]+ s on: File too large"));
}

TEST_F(Survival, WithoutMappingACleanRunIsWholeAndACrashReportsItsLoss) {
    record("forks", "--mmap off");
    EXPECT_EQ(valid_archive().total("comms_recv"), all_messages);
    record("leaves_threads_behind", "--mmap off --force");
    EXPECT_EQ(valid_archive().total("comms_recv"), all_messages);
    record("crashes", "--mmap off --force");
    const Analysed crashed = valid_archive();
    EXPECT_GT(crashed.total("comms_recv"), 20000);
    EXPECT_EQ(crashed.problems()["data_loss"], 1);
}

TEST_F(Survival, SigkillOfTheRankLosesNothing) {
    EXPECT_EQ(while_running("kill -KILL $rank; wait $waitscope").status, 128 + SIGKILL);
    expect_every_finished_message();
}

TEST_F(Survival, ADeadlockThatIsKilledIsDiagnosedFirst) {
    const Outcome outcome = sh(R"sh(
        : >pids; waitscope record -o out -- $MPIRUN -n 2 awkward deadlocks >pids 2>/dev/null &
        until [ $(wc -l <pids) -ge 2 ]; do sleep 0.05; done
        sleep 1; kill -KILL $(head -2 pids); wait
        waitscope analyze out)sh");
    EXPECT_THAT(
        outcome.out,
        testing::StartsWith(
            "deadlock: rank 0 in MPI_Recv from 1 (tag 7); rank 1 in MPI_Wait from 0 (tag 8)"));
    EXPECT_EQ(valid_archive().problems()["deadlock"], 2);
}

TEST_F(Survival, TimeoutEndsAHungProgramAndDiagnosesIt) {
    for (const std::string scenario : {"deadlocks", "deadlocks_and_exits_when_asked"}) {
        const Outcome outcome =
            sh("waitscope run --timeout 4 --counters rusage -- $MPIRUN -n 2 awkward " + scenario);
        EXPECT_NE(outcome.status, 0);
        EXPECT_THAT(outcome.err, HasSubstr("deadlock: rank 0 in MPI_Recv from 1 (tag 7)"));
    }
}

TEST_F(Survival, ASignalReachesTheCommandOnceWhetherSentToWaitscopeOrItsGroup) {
    const Outcome outcome = sh(R"sh(
        setsid waitscope record -- sh -c 'trap "echo got" USR1; : >ready; until [ -e done ]; do sleep 0.01; done' &
        until [ -e ready ]; do sleep 0.01; done
        kill -USR1 -$!; sleep 0.5; kill -USR1 $!; sleep 0.5; : >done; wait)sh");
    EXPECT_EQ(outcome.out, "got\ngot\n");
}

TEST_F(Survival, SigtermReachesTheProgramAndRunStillReports) {
    const Outcome outcome = while_running("kill -TERM $waitscope; wait $waitscope");
    EXPECT_EQ(outcome.status, 128 + SIGTERM);
    EXPECT_THAT(outcome.err, HasSubstr("Trace: out/traces.otf2"));
    expect_every_finished_message();
}

TEST_F(Survival, AfterSigkillOfAllAnalyzeFinishesTheRecordingButNotBefore) {
    const Outcome outcome = while_running(R"(
        kill -STOP $rank; kill -KILL $waitscope; wait $waitscope
        waitscope analyze out; echo "live: $?"
        waitscope record --force -o out -- true; echo "force: $?"
        kill -KILL $rank
        for try in $(seq 100); do waitscope analyze out >/dev/null && break; sleep 0.1; done)");
    EXPECT_EQ(outcome.out, "live: 1\nforce: 1\n");
    EXPECT_THAT(outcome.err, HasSubstr("out is still being recorded"));
    EXPECT_THAT(outcome.err, HasSubstr("made an archive of the unfinished recording"));
    expect_every_finished_message();
}

// The command kills its waitscope, so that copies of one recording can be finished in three ways.
TEST_F(Survival, TheArchiveIsTheSameOnAnyNumberOfThreadsAndWithFewDescriptors) {
    write_file(folder / "job", R"(
        threads many_threads; instrumented; openmp tasks
        $MPIRUN -n 3 coverage communicators
        for copy in 1 2 3; do opencl many & scripted_cuda graph & done; wait
        kill -KILL $PPID)");
    sh("MPIRUN=$MPIRUN waitscope record -o out -- sh job; cp -a out parallel; cp -a out limited");
    archive::finish(archive::RecordingFolder(folder / "out"), 1);
    archive::finish(archive::RecordingFolder(folder / "parallel"), 8);
    {
        const DescriptorLimit limit(24);
        archive::finish(archive::RecordingFolder(folder / "limited"), 64);
    }
    EXPECT_GT(valid_archive().result.run.threads, 1000);
    // libotf2 gives each anchor a random identifier.
    const auto anchor_of = [&](const std::string& copy) {
        return sh("otf2-print -I " + copy + "/traces.otf2 | grep -v 'Trace identifier'").out;
    };
    for (const std::string copy : {"parallel", "limited"}) {
        const Outcome difference = sh("diff -rq -x traces.otf2 out " + copy);
        EXPECT_EQ(difference.status, 0) << difference.out << difference.err;
        EXPECT_EQ(anchor_of(copy), anchor_of("out"));
    }
}

}  // namespace
}  // namespace waitscope::test
