// A program behaves as it does without the recorder, and what the recorder cannot see is said.

#include <fmt/core.h>

#include <csignal>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

class Harmless : public Shell {};

TEST_F(Harmless, TheStateOfTheCLibraryAndTheLoaderIsKept) {
    for (const std::string scenario :
         {"error_that_was_taken", "error_that_is_pending", "error_number", "absent_functions",
          "signal_actions", "memory_hooks"}) {
        SCOPED_TRACE(scenario);
        ASSERT_EQ(sh("hidden_state " + scenario).status, 0);
        EXPECT_EQ(record("waitscope record --force -o out -- hidden_state " + scenario)
                      .result.run.threads,
                  2);
    }
}

TEST_F(Harmless, APrivateLibraryIsSeenOnlyByThoseThatWereLoadedWithIt) {
    write_file(folder / "probe.c", R"(
        #include <dlfcn.h>
        #include <stdio.h>
        extern void omp_set_lock(void*) __attribute__((weak));
        void probe(void) { printf("%d%d", omp_set_lock != 0, dlsym(0, "GOMP_parallel") != 0); })");
    write_file(folder / "host.c", R"(
        #include <dlfcn.h>
        int main(int count, char** arguments) {
            dlopen("libgomp.so.1", RTLD_NOW);
            ((void (*)(void))dlsym(dlopen(arguments[1], RTLD_NOW), "probe"))();
        })");
    ASSERT_EQ(sh("cc -shared -fPIC probe.c -o probe.so && cc host.c -ldl && "
                 "cc -shared -o both.so -Wl,--no-as-needed ./probe.so -lgomp")
                  .status,
              0);
    for (const std::string prefix : {"", "waitscope record -- "}) {
        EXPECT_EQ(sh(prefix + "./a.out ./probe.so").out, "00") << prefix;
        EXPECT_EQ(sh(prefix + "./a.out ./both.so").out, "11") << prefix;
    }
}

TEST_F(Harmless, ALaunchersOptionsAreToldFromTheProgramsArguments) {
    EXPECT_EQ(sh("waitscope record -- $MPIRUN -n 1 echo LD_PRELOAD=a.so").out, "LD_PRELOAD=a.so\n");
}

TEST_F(Harmless, OpenMpisListOfVariablesMayComeFromAFile) {
    const Outcome outcome = sh(R"sh(
        mkdir .openmpi; echo 'mca_base_env_list = ANSWER=42' >.openmpi/mca-params.conf
        HOME=$PWD waitscope record -- $MPIRUN -n 1 printenv ANSWER)sh");
    EXPECT_EQ(outcome.out, "42\n") << outcome.err;
}

TEST_F(Harmless, ChildrenLiveWhetherOrNotForkHandlersRun) {
    for (const std::string scenario : {"with_handlers", "without_handlers"}) {
        for (const std::string mode : {"on", "off"}) {
            const Outcome outcome = sh(fmt::format(
                "waitscope record --force -o out --mmap {} -- processes {}", mode, scenario));
            EXPECT_EQ(outcome.status, 0) << scenario << outcome.err;
            EXPECT_EQ(valid_archive().value("visits", 0, "pthread_join"), 1) << scenario;
        }
    }
}

TEST_F(Harmless, AThreadIsStillRecordedAfterJumpsOutOfHandlers) {
    ASSERT_EQ(sh("waitscope record -o out -- jumps").status, 0);
    const Analysed a = valid_archive();
    EXPECT_THAT(a.value("pthread_join_wait", 0, "main/pthread_join"), about_the_planted_time);
    EXPECT_THAT(first_cause(a), HasSubstr("guilty"));
}

TEST_F(Harmless, AProgramWithASanitizerOrItsOwnAllocatorRuns) {
    if (sh("cc -fsanitize=address -pthread -D_GNU_SOURCE -o app $PROGRAMS/processes.c "
           "$PROGRAMS/fork_safe_library.c -lutil && ./app thread_exits")
            .status != 0) {
        GTEST_SKIP() << "AddressSanitizer does not work here";
    }
    EXPECT_EQ(record("waitscope record -o out -- ./app thread_exits").result.run.threads, 3);
}

TEST_F(Harmless, ManyThreadsNeedFewDescriptors) {
    for (const std::string mode : {"on", "off"}) {
        const Analysed a = record("ulimit -n 24; waitscope run --force -o out --mmap " + mode +
                                  " -- processes crowd");
        EXPECT_EQ(a.result.run.threads, 302);
    }
    for (const std::string command :
         {"analyze out --threads 64", "check out", "score out", "export out --to perfetto -o p",
          "export out --to ctf -o c"}) {
        const Outcome outcome = sh("ulimit -n 24; waitscope " + command);
        EXPECT_EQ(outcome.status, 0) << command << outcome.err;
    }
}

class Honest : public Shell {};

TEST_F(Honest, ChildrenThatAreNotRecordedAreCounted) {
    const Outcome outcome = sh("waitscope run -o out -- processes five_children");
    EXPECT_THAT(outcome.err, HasSubstr("5 child processes not recorded"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("healthy")));
    EXPECT_THAT(valid_archive().problems(), ElementsAre(Pair("unrecorded_child", 5)));
}

TEST_F(Honest, AChildThatIsRecordedIsNoProblem) {
    write_file(folder / "parent.c", R"(
        #include <stdlib.h>
        int main(void) {
            #pragma omp parallel num_threads(2)
            { __asm__ volatile(""); }
            return system("threads join");
        })");
    EXPECT_EQ(record("cc -fopenmp parent.c && waitscope record -o out -- ./a.out").result.run.ranks,
              2);
}

TEST_F(Honest, AStepOfAScriptThatDropsTheRecorderIsNamed) {
    const Outcome outcome =
        sh("waitscope record -o out -- sh -c 'threads join; env -i $(command -v threads) join'");
    EXPECT_THAT(outcome.err, HasSubstr("threads was started without LD_PRELOAD"));
    EXPECT_THAT(valid_archive().problems(), ElementsAre(Pair("data_loss", 1)));
}

TEST_F(Honest, AFailedCommandIsRememberedByItsArchive) {
    EXPECT_EQ(sh("waitscope record -o out -- processes fails").status, 3);
    EXPECT_THAT(valid_archive().problems(), ElementsAre(Pair("command_failed", 1)));
    const Outcome later = sh("waitscope analyze out");
    EXPECT_THAT(later.out + later.err, HasSubstr("the command failed"));
    EXPECT_THAT(later.out, Not(HasSubstr("healthy")));
}

TEST_F(Honest, ACleanExitFromAnyThreadIsNoProblem) {
    for (const std::string scenario :
         {"thread_exits", "thread_exits_at_once", "thread_exits_quickly"}) {
        SCOPED_TRACE(scenario);
        record("waitscope record --force -o out -- processes " + scenario);
        EXPECT_THAT(sh("waitscope check out").out, HasSubstr("valid and complete"));
    }
}

class Endings : public Shell {
protected:
    void SetUp() override {
        std::string events = "[";
        for (int index = 0; index < 200'000; ++index) {
            events += R"({"ph":"X","name":"f","pid":0,"tid":0,"dur":1,"ts":)" +
                      std::to_string(2 * index) + "},";
        }
        events.back() = ']';
        write_file(folder / "t.json", events);
    }

    std::string leftovers() const {
        return sh("{ ls -A; ls -A $TMPDIR; } | grep 'waitscope\\|^[.]'").out;
    }
};

TEST_F(Endings, AFileSizeLimitIsReportedLikeAFullDisk) {
    for (const std::string command : {"import t.json -o new", "analyze t.json"}) {
        expect_refusal("ulimit -f 64; waitscope " + command, 1, "File too large");
        EXPECT_EQ(leftovers(), "");
    }
}

// Standard output is a full pipe, so the imported trace is still there when the signal comes.
TEST_F(Endings, ASignalLeavesNoTemporaryFile) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        const Outcome outcome = sh("signal=" + std::to_string(signal) + R"sh(
            rm -f pipe; mkfifo pipe; exec 3<>pipe
            dd if=/dev/zero of=pipe oflag=nonblock bs=1 2>/dev/null
            for try in $(seq 2000); do
                if ls -A $TMPDIR | grep -q waitscope; then kill -$signal $$; exit; fi
                sleep 0.01
            done && kill -KILL $$ &
            exec env --default-signal waitscope analyze t.json --json result.json >&3)sh");
        EXPECT_EQ(outcome.status, 128 + signal);
        EXPECT_EQ(leftovers(), "");
    }
}

TEST_F(Shell, TimesTakeUnits) {
    EXPECT_THAT(sh("waitscope record --timeout 500ms -- sleep 20").err,
                HasSubstr("its --timeout of 0.5 s"));
    EXPECT_EQ(sh("waitscope record --timeout 5m --window 1h:1d -- sleep 0.5").status, 0);
    expect_refusal("waitscope record --window 5m:300 -- true", 2, "is no span of seconds");
    EXPECT_EQ(sh("waitscope record --window 5m:301 -- true").status, 0);
    expect_refusal("waitscope record --window 1h:60min -- true", 2, "is no span of seconds");
    EXPECT_EQ(sh("waitscope record --window 1h:61min -- true").status, 0);
    expect_refusal("waitscope record --timeout 5x -- true", 2, "--timeout");
}

}  // namespace
}  // namespace waitscope::test
