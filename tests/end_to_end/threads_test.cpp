// OpenMP and Pthreads.

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OpenMp : public Shell, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (sh(GetParam() + " -O2 -g -fopenmp -o app $PROGRAMS/openmp.c").status != 0) {
            GTEST_SKIP() << GetParam() << " or its OpenMP runtime is not installed";
        }
    }

    Analysed run(const std::string& scenario) const {
        return record("waitscope record --force -o out -- ./app " + scenario);
    }
};

TEST_P(OpenMp, WaitsAreBlamedOnTheGuiltyFunction) {
    const std::pair<std::string, std::string> plants[] = {
        {"imbalance", "omp_ibarrier_wait"},
        {"barrier", "omp_ebarrier_wait"},
        {"critical", "omp_lock_contention_critical"},
        {"locks", "omp_lock_contention_api"},
        {"serial", "omp_idle_threads"},
        {"doacross", "omp_ordered_wait"},
        {"ordered", "omp_ordered_wait"},
        {"copyprivate", "omp_ibarrier_wait"},
        {"task_reduction", "omp_ibarrier_wait"},
        {"teams", "omp_ebarrier_wait"},
        {"target", "omp_ebarrier_wait"}};
    for (const auto& [scenario, metric] : plants) {
        SCOPED_TRACE(scenario);
        const Analysed a = run(scenario);
        EXPECT_THAT(a.total(metric), about_the_planted_time);
        EXPECT_THAT(first_cause(a), testing::ContainsRegex("^/app/main/.*guilty"));
    }
}

TEST_P(OpenMp, TheRuntimesHelperThreadsAreLeftOut) {
    EXPECT_EQ(run("target").result.run.threads, 2);
}

TEST_P(OpenMp, TimeOffTheCpuInACriticalSectionComesBeforeItsRelease) {
    ASSERT_EQ(sh("waitscope record -o out -- ./app blocks_in_critical").status, 0);
    const Analysed a = valid_archive();
    EXPECT_GT(a.value("time", 0, "(off CPU)") + a.value("time", 1, "(off CPU)"), 0.25);
    EXPECT_THAT(a.problems(), ElementsAre(testing::Pair("unrecorded_child", 6)));
}

TEST_P(OpenMp, AChainOfTasksThatFitsTheStackFitsWhenRecorded) {
    if (sh("ulimit -s 8192; ./app long_chain").status != 0) {
        GTEST_SKIP() << "the chain is too long for this runtime without waitscope too";
    }
    EXPECT_EQ(sh("ulimit -s 8192; waitscope record -o out -- ./app long_chain").status, 0);
    EXPECT_EQ(valid_archive().result.run.threads, 2);
}

TEST_P(OpenMp, ADoacrossLoopThatIsTooDeepRunsAndIsSaidToBeMissed) {
    const Outcome outcome = sh("waitscope run --timeout 30 -o out -- ./app deep_doacross");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("doacross loops are not recorded"));
}

TEST_P(OpenMp, NestedTeamsKeepTheirLocations) {
    const Analysed a = run("nested");
    EXPECT_EQ(a.result.run.threads, 6);
    EXPECT_THAT(first_cause(a), testing::ContainsRegex("omp parallel.*omp parallel.*guilty"));
}

TEST_P(OpenMp, TasksAreWork) {
    const Analysed a = run("tasks");
    EXPECT_GE(
        a.inclusive("comp", 0, "TASKS/!$omp task") + a.inclusive("comp", 1, "TASKS/!$omp task"),
        0.4);
    EXPECT_GE(std::stoi(sh("otf2-print out/traces.otf2 | grep -c THREAD_TASK_COMPLETE").out),
              176 + 4);
}

TEST_P(OpenMp, AnUnlockThatEndsTheRegionIsSeen) {
    EXPECT_THAT(run("mutex").total("pthread_lock_contention_mutex_lock"), about_the_planted_time);
}

TEST_P(OpenMp, ATaskMayHoldAParallelRegion) {
    EXPECT_GE(run("region_in_task").result.run.threads, 3);
}

TEST_P(OpenMp, CancellingAndForkingInARegionGoUnharmed) {
    if (sh("./app forks").status != 0) {
        GTEST_SKIP() << "this runtime, like LLVM 14's, fails here without waitscope too";
    }
    EXPECT_EQ(
        sh("OMP_CANCELLATION=true waitscope record --timeout 30 -o out -- ./app cancels").status,
        0);
    EXPECT_THAT(valid_archive().problems(), testing::IsEmpty());
    EXPECT_EQ(sh("waitscope record --force -o out -- ./app forks").status, 0);
}

TEST_P(OpenMp, AWindowInsideARegionIsSaidToBeMissed) {
    const Outcome outcome = sh("waitscope run --window 0.3:0.6 -- ./app mutex");
    EXPECT_THAT(outcome.err, HasSubstr("lay across a border of the --window"));
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("healthy")));
}

INSTANTIATE_TEST_SUITE_P(Compilers, OpenMp, testing::Values("gcc", "clang"));

TEST_F(Shell, AnOpenMpRuntimeThatIsLinkedStaticallyIsSaidToBeMissed) {
    if (sh("gcc -fopenmp -c $PROGRAMS/openmp.c && gcc -pthread -o app openmp.o -l:libgomp.a -ldl")
            .status != 0) {
        GTEST_SKIP() << "there is no libgomp.a";
    }
    const Outcome outcome = sh("waitscope run -o out -- ./app imbalance");
    EXPECT_THAT(outcome.err, HasSubstr("its OpenMP runtime is linked statically"));
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("healthy")));
}

TEST_F(Shell, TheThreadsAndLocksOfC11AreRecorded) {
    const Analysed a = record("waitscope record -o out -- c11_threads");
    EXPECT_EQ(a.result.run.threads, 2);
    EXPECT_THAT(a.value("pthread_lock_contention_mutex_lock", 1), about_the_planted_time);
    EXPECT_THAT(a.value("pthread_join_wait", 0), about_the_planted_time);
}

TEST_F(Shell, FortransNestLocksAreThoseOfItsOwnOpenMpVersion) {
    if (!has("gfortran")) {
        GTEST_SKIP() << "gfortran is not installed";
    }
    const Analysed a = record(
        "gfortran -fopenmp -o app $PROGRAMS/nest_locks.f90 &&"
        "waitscope record --timeout 1m -o out -- ./app >total");
    EXPECT_EQ(read_file(folder / "total"), "100\n");
    EXPECT_EQ(a.value("visits", 0, "omp_set_nest_lock"), 50);
}

class Pthreads : public Shell {
protected:
    // The program checks itself, and says so.
    Analysed run(const std::string& scenario, const std::string& options = "") const {
        Analysed result = record("waitscope record --force -o out " + options + " -- threads " +
                                 scenario + " >said");
        EXPECT_THAT(read_file(folder / "said"), testing::EndsWith("done\n"));
        return result;
    }
};

TEST_F(Pthreads, AnOpenMpRuntimeThatIsLoadedPrivatelyIsRecorded) {
    const Analysed a = record(
        R"(waitscope record -o out -- plugin_host "$BUILD/tests/programs/libopenmp_plugin.so" barrier)");
    EXPECT_THAT(a.total("omp_ebarrier_wait"), about_the_planted_time);
}

TEST_F(Pthreads, WaitsAreBlamedOnTheGuiltyFunction) {
    const std::pair<std::string, std::string> plants[] = {
        {"mutex", "pthread_lock_contention_mutex_lock"},
        {"rwlock", "pthread_lock_contention_mutex_lock"},
        {"condition", "pthread_lock_contention_conditional"},
        {"barrier", "pthread_barrier_wait"},
        {"join", "pthread_join_wait"}};
    for (const auto& [scenario, metric] : plants) {
        SCOPED_TRACE(scenario);
        const Analysed a = run(scenario);
        EXPECT_THAT(a.value(metric, 0), about_the_planted_time);
        EXPECT_THAT(first_cause(a), HasSubstr("physics::guilty(int)"));
    }
}

TEST_F(Pthreads, AHotMutexIsThrottled) {
    const Analysed a = run("hot_mutex");
    EXPECT_EQ(a.value("visits", 1, "pthread_mutex_lock"), 100'000);
    EXPECT_THAT(a.result.run.throttled, ElementsAre("pthread_mutex_lock"));
}

TEST_F(Pthreads, AThousandShortOnesAreAllThere) {
    EXPECT_EQ(run("many_threads").result.run.threads, 1001);
}

TEST_F(Pthreads, OneThatStillWaitsAtExitIsNoHang) {
    EXPECT_EQ(run("leaves_one_waiting").value("visits", 1, "pthread_cond_wait"), 1);
}

TEST_F(Pthreads, SleepsAndReadsAreNotCutShortAndAreShown) {
    const Analysed a = run("blocks", "--sample-rate 10000");
    EXPECT_GT(a.inclusive("wakeup_wait", 0, "read_slowly(int)/read"), 0.5);
    EXPECT_EQ(a.value("visits", 1, "nanosleep"), 300);
    EXPECT_GT(run("blocks", "--io").inclusive("time", 0, "read_slowly(int)/read"), 0.5);
}

TEST_F(Pthreads, TheProgramKeepsItsSignalsAndTimers) {
    EXPECT_GT(run("handles_signals").result.run.samples, 10);
}

TEST_F(Pthreads, ASampleThatIsBlockedNeverReachesTheProgram) {
    EXPECT_THAT(run("blocks_signals").result.run.notes, ElementsAre(HasSubstr("blocked SIGURG")));
}

TEST_F(Pthreads, SamplesDoNotOverflowACoroutinesStack) {
    EXPECT_GT(run("coroutine").result.run.samples, 10);
}

TEST_F(Pthreads, ASummaryOfManyThreadsStaysSmall) {
    EXPECT_EQ(run("many_threads", "--summary --max-size 10M").result.run.threads, 1001);
}

TEST_F(Pthreads, RecordingGoesOnAfterExceptionsLongjmpAndCancellation) {
    const Analysed a = run("jumps");
    EXPECT_THAT(a.value("pthread_join_wait", 0), about_the_planted_time);
    EXPECT_EQ(a.inclusive("visits", 0, "nanosleep/"), 0);
    EXPECT_EQ(a.inclusive("time", 0, "(unknown callers)/(anonymous namespace)::throw_from"), 0);
}

TEST_F(Pthreads, ForkAndExecStartProcessesOfTheirOwn) {
    EXPECT_EQ(sh("waitscope record -o out -- threads forks").out, "done\ndone\n");
    const Analysed a = valid_archive();
    EXPECT_EQ(a.result.run.ranks, 3);
    for (const uint32_t location : {0, 2, 4}) {
        EXPECT_THAT(a.value("pthread_join_wait", location), about_the_planted_time);
    }
}

TEST_F(Pthreads, FileIoIsCountedOnlyIfAsked) {
    EXPECT_EQ(run("writes_a_file").total("io_bytes_written"), 0);
    const Analysed a = run("writes_a_file", "--io");
    EXPECT_EQ(a.total("io_bytes_written"), 1024);
    EXPECT_EQ(a.value("io_bytes_read", 0, "pread"), 524);
}

TEST_F(Pthreads, CountersAreRecordedAndOneThatIsLackingIsNamed) {
    const Analysed a = run("handles_signals", "--counters NO_SUCH_EVENT,ru_utime,ru_stime");
    EXPECT_NEAR(a.total("ru_utime") + a.total("ru_stime"), 300'000, 60'000);
    EXPECT_THAT(a.result.run.notes, ElementsAre(HasSubstr("NO_SUCH_EVENT is skipped")));
}

// A probe asks PAPI itself, since a fault in the recorder gives the same note as a missing counter.
TEST_F(Pthreads, PapiEventsAreRecorded) {
    const Analysed a = run("handles_signals", "--counters perf::TASK-CLOCK");
    write_file(folder / "probe.c", R"(
        #include <papi.h>
        int main(void) {
            int set = PAPI_NULL;
            return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
                   PAPI_create_eventset(&set) != PAPI_OK ||
                   PAPI_add_named_event(set, "perf::TASK-CLOCK") != PAPI_OK ||
                   PAPI_start(set) != PAPI_OK;
        })");
    const std::vector<std::string>& notes = a.result.run.notes;
    if (!notes.empty() && sh("cc -o probe probe.c -lpapi && ./probe").status != 0) {
        ASSERT_THAT(notes, ElementsAre(HasSubstr("the counter perf::TASK-CLOCK is skipped")));
        GTEST_SKIP()
            << "PAPI is missing here, or cannot count perf::TASK-CLOCK even without waitscope";
    }
    ASSERT_THAT(notes, testing::IsEmpty());
    EXPECT_NEAR(a.total("perf::TASK-CLOCK"), 300e6, 100e6);
}

}  // namespace
}  // namespace waitscope::test
