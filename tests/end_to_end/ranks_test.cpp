// The analysis under a launcher, and within a memory limit.

#include <fmt/core.h>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;

class Ranks : public Shell {
protected:
    void write_ring(uint64_t events) const {
        ASSERT_EQ(sh(fmt::format("$BUILD/bench/bench ring ring 16 {}", events)).status, 0);
    }

    void expect_same_result(const std::string& launcher, const std::string& trace) const {
        SCOPED_TRACE(launcher + " " + trace);
        const Outcome alone = sh("waitscope analyze --json alone.json --html alone.html " + trace);
        const Outcome together =
            sh(launcher + " waitscope analyze --json together.json --html together.html " + trace);
        EXPECT_EQ(together.status, 0);
        EXPECT_EQ(together.out, alone.out);
        EXPECT_EQ(together.err, alone.err);
        EXPECT_TRUE(read_file(folder / "together.json") == read_file(folder / "alone.json"));
        EXPECT_TRUE(read_file(folder / "together.html") == read_file(folder / "alone.html"));
    }

    // The launcher adds words of its own.
    void expect_one_message(const std::string& script, int status, const std::string& cause) const {
        SCOPED_TRACE(script);
        const Outcome outcome = sh(script);
        EXPECT_EQ(outcome.status, status);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
        EXPECT_EQ(outcome.err.find("waitscope: "), outcome.err.rfind("waitscope: ")) << outcome.err;
    }

    const std::string hybrid = "$SOURCE/tests/samples/score-p/hybrid";
};

TEST_F(Ranks, AnyNumberOfThemGiveTheSameResult) {
    write_ring(400'000);
    for (const int ranks : {1, 2, 3, 7}) {
        for (const std::string& trace : {hybrid, std::string("ring")}) {
            expect_same_result(fmt::format("$MPIRUN -n {}", ranks), trace);
        }
    }
}

TEST_F(Ranks, MpichsLauncherDoesTheSame) {
    if (!has("mpirun.mpich") ||
        sh("test -e $BUILD/lib/waitscope/libwaitscope-mpich.so").status != 0) {
        GTEST_SKIP() << "MPICH was not found";
    }
    write_ring(400'000);
    expect_same_result("mpirun.mpich -n 3", "ring");
    expect_one_message("mpirun.mpich -n 3 waitscope analyze nothing", 1, "nothing");
    expect_one_message("mpirun.mpich -n 3 waitscope analyze ring --mpi openmpi", 1,
                       "Open MPI does not know this launcher");
    EXPECT_THAT(sh("mpirun.mpich -n 2 sh -c 'waitscope analyze ring; waitscope analyze ring'").err,
                HasSubstr("starts only once"));
}

TEST_F(Ranks, TakeEveryKindOfInput) {
    sh("cp -r $SOURCE/tests/samples/waitscope/recording-1 unfinished");
    const Outcome finished = sh("$MPIRUN -n 3 waitscope analyze unfinished --html r.html");
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(read_file(folder / "r.html"), HasSubstr("part-timeline"));
    write_file(folder / "t.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":5}])");
    for (const char* input :
         {"unfinished", "t.json", "$SOURCE/tests/samples/waitscope/cube-1.cubex"}) {
        expect_same_result("$MPIRUN -n 2", input);
    }
}

TEST_F(Ranks, ShareAnImport) {
    for (const int rank : {0, 1, 2}) {
        write_file(folder / fmt::format("{}.json", rank),
                   fmt::format(R"({{"distributedInfo":{{"rank":{}}},"traceEvents":[
                       {{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":{}}}]}})",
                               rank, 5 + rank));
    }
    expect_same_result("$MPIRUN -n 3", "0.json 1.json 2.json");
    expect_one_message(
        "$MPIRUN -n 1 waitscope analyze 0.json 1.json : -n 1 env TMPDIR=/no/such/folder waitscope "
        "analyze 0.json 1.json",
        1, "on rank 1: ");
}

TEST_F(Ranks, AnErrorOnAnyOfThemEndsAllWithOneMessage) {
    write_ring(100'000);
    const std::string analyze = "$MPIRUN -n 3 waitscope analyze ring ";
    expect_one_message(analyze + "--no-such-option", 2, "--no-such-option");
    expect_one_message(analyze + "--fail-if 'nonsense > 1%'", 2, "nonsense");
    expect_one_message(analyze + "--fail-if 'time > 1%'", 3, "--fail-if");
    expect_one_message(analyze + "--json no/such/folder", 1, "cannot write");
    expect_one_message(analyze + ": -n 1 waitscope analyze other", 2, "different arguments");
    expect_one_message(analyze + ": -n 1 waitscope analyze ring --json j", 2,
                       "different arguments");
    expect_one_message(analyze + "--memory-limit 1K", 1,
                       "too small for what cannot be kept on disk");
    expect_one_message(analyze + ": -n 1 waitscope analyze ring --odd", 1,
                       "on rank 3: The following");
    sh("rm ring/traces/15.evt; mkdir ring/traces/15.evt");
    expect_one_message(analyze + "--json out.json", 1, "on rank 2: cannot read ring/traces/15.evt");
    EXPECT_EQ(sh("ls -A").out, "ring\n");
}

TEST_F(Ranks, MustAllSeeTheSameTrace) {
    write_ring(100'000);
    sh("mkdir stale; mv ring stale");
    write_ring(200'000);
    expect_one_message(
        "$MPIRUN -n 1 waitscope analyze ring : -n 1 -wdir stale waitscope analyze ring", 1,
        "not the same trace on all hosts");
}

TEST_F(Ranks, CommandsThatEachOfThemRunsTakeTurnsAtTheOutput) {
    write_file(folder / "t.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":5}])");
    const Outcome outcome = sh(R"(for round in 1 2 3 4 5 6 7 8 9 10; do
        seq 4 | xargs -P 4 -I{} waitscope import t.json -o out --force || exit
        seq 4 | xargs -P 4 -I{} waitscope export out --to ctf -o ctf || exit
        done; waitscope check out)");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Ranks, WithMpiOffEachAnalysesOnItsOwn) {
    const Outcome outcome =
        sh("$MPIRUN -n 2 sh -c 'waitscope analyze " + std::string(SOURCE_DIR) +
           "/tests/samples/score-p/hybrid --mpi off --json $OMPI_COMM_WORLD_RANK'");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(sh("cmp 0 1").status, 0);
}

TEST_F(Ranks, TheProgramItselfNeedsNoMpi) {
    EXPECT_THAT(sh("ldd $BUILD/bin/waitscope").out, testing::Not(HasSubstr("libmpi")));
    sh("mkdir bin; cp $BUILD/bin/waitscope bin");
    if (is_portable) {
        sh("mkdir -p lib/waitscope; cp -r $BUILD/lib/waitscope/bundled lib/waitscope");
    }
    EXPECT_EQ(sh("bin/waitscope analyze " + hybrid).status, 0);
    expect_one_message("$MPIRUN -n 2 bin/waitscope analyze " + hybrid, 1,
                       "libwaitscope-openmpi.so is missing");
}

TEST_F(Ranks, ASmallMemoryLimitGivesTheSameResult) {
    write_ring(16'000'000);
    const Outcome outcome = sh(R"(mkdir tmp
        waitscope analyze ring --json free.json --html free.html &&
        TMPDIR=$PWD/tmp waitscope analyze ring --memory-limit 80M --json kept.json --html kept.html &&
        cmp free.json kept.json && cmp free.html kept.html && rmdir tmp)");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    expect_refusal("WAITSCOPE_MEMORY_LIMIT=1K waitscope export ring --to perfetto -o p", 1,
                   "too small for what cannot be kept on disk");
}

// A limit on the size of files stands in for the full disk, which only root could make.
TEST_F(Ranks, AFullTemporaryDiskIsAnErrorThatLeavesNothing) {
    write_ring(16'000'000);
    expect_refusal(
        "mkdir tmp; ulimit -f 20000; TMPDIR=$PWD/tmp waitscope analyze ring --memory-limit 80M "
        "--json out.json",
        1, "set TMPDIR to a folder with more room");
    EXPECT_EQ(sh("rmdir tmp; ls -A").out, "ring\n");
}

TEST_F(Ranks, ACommandTypedInAnInteractiveSlurmTaskIsAlone) {
    if (!has("bash")) {
        GTEST_SKIP() << "bash was not found";
    }
    write_file(folder / "task", R"(set -m
        export SLURM_PTY_PORT=1 SLURM_TASK_PID=$$ SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4 PMI_SIZE=4
        waitscope analyze $1; exit $?)");
    const Outcome outcome = sh("bash task " + hybrid);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("Parallel efficiency"));
}

}  // namespace
}  // namespace waitscope::test
