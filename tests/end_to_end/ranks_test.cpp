// The analysis under a launcher, and within a memory limit.

#include <fmt/core.h>

#include <regex>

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
        const Outcome alone = sh("waitscope analyze --json alone.json " + trace);
        const Outcome together = sh(launcher + " waitscope analyze --json together.json " + trace);
        EXPECT_EQ(together.status, 0);
        EXPECT_EQ(together.out, alone.out);
        EXPECT_EQ(together.err, alone.err);
        EXPECT_TRUE(read_file(folder / "together.json") == read_file(folder / "alone.json"));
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
    EXPECT_THAT(read_file(folder / "r.html"), HasSubstr("part-values"));
    write_file(folder / "t.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":5}])");
    for (const char* input :
         {"unfinished", "t.json", "$SOURCE/tests/samples/waitscope/cube-1.cubex"}) {
        expect_same_result("$MPIRUN -n 2", input);
    }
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
    expect_one_message(analyze + "--memory-limit 1M", 1, "even to open this input");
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

TEST_F(Ranks, NoNumberOfThemIsAdvisedIfOneHasMostEvents) {
    write_ring(100'000);
    sh("$BUILD/bench/bench ring long 2 16000000; mv long/traces/0.evt ring/traces");
    expect_refusal("waitscope analyze ring --memory-limit 50M", 1, "even on 16 ranks");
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
    EXPECT_EQ(sh("bin/waitscope analyze " + hybrid).status, 0);
    expect_one_message("$MPIRUN -n 2 bin/waitscope analyze " + hybrid, 1,
                       "libwaitscope-openmpi.so is missing");
}

TEST_F(Ranks, AsManyAsTheMemoryLimitAsksForWillDo) {
    write_ring(16'000'000);
    const std::string analyze = "waitscope analyze ring --memory-limit 80M --json out.json";
    expect_refusal(analyze, 1, "the memory limit of 80.0 MiB is too small");
    EXPECT_EQ(sh("ls -A").out, "ring\n");
    std::smatch advice;
    const std::string message = sh(analyze).err;
    ASSERT_TRUE(std::regex_search(message, advice, std::regex("mpirun (-n [0-9]+) "))) << message;
    const Outcome shared = sh("$MPIRUN " + advice.str(1) + " " + analyze);
    EXPECT_EQ(shared.status, 0) << shared.err;
    expect_refusal("WAITSCOPE_MEMORY_LIMIT=1K waitscope export ring --to perfetto -o p", 1,
                   "even to open this input");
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
