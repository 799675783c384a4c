// -finstrument-functions, filters, annotations and the naming of code.

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Instrumented : public Shell {
protected:
    Analysed run(const std::string& options, const std::string& arguments = "") const {
        return record("waitscope record --force -o out " + options + " -- instrumented " +
                      arguments);
    }

    Analysed filtered(const std::string& rules) const {
        write_file(folder / "rules", rules);
        return run("--filter rules --sample-rate 0", "3");
    }
};

TEST_F(Instrumented, EveryCallIsCountedOnItsPathAlsoAfterLongjmp) {
    for (const char* options : {"--sample-rate 0", "--sample-rate 0 --stacks off"}) {
        const Analysed a = run(options, "7");
        EXPECT_EQ(a.value("visits", 0, "main/step/leaf"), 20);
        EXPECT_EQ(a.value("visits", 0, "descend"), 6);
        EXPECT_EQ(a.value("visits", 0, "main/tiny"), 7);
        EXPECT_EQ(a.value("visits", 0, "main/leaf"), 1);
    }
}

TEST_F(Instrumented, SamplesAddNoVisits) {
    const Analysed a = run("--throttle off --sample-rate 10000", "3000000");
    EXPECT_EQ(a.value("visits", 0, "main/tiny"), 3'000'000);
}

TEST_F(Instrumented, ARecursionThatIsTooDeepIsCutAndSaidToBe) {
    ASSERT_EQ(sh("waitscope record --sample-rate 0 -o out -- instrumented 7 20000").status, 0);
    const Analysed a = valid_archive();
    EXPECT_EQ(a.value("visits", 0, "instrumented/main/tiny"), 7);
    EXPECT_THAT(a.problems(), ElementsAre(testing::Pair("data_loss", 1)));
}

TEST_F(Instrumented, TinyFrequentFunctionsAreThrottledAndNamed) {
    const Analysed throttled = run("--sample-rate 0", "300000");
    EXPECT_LT(throttled.value("visits", 0, "tiny"), 100'000);
    EXPECT_THAT(sh("waitscope analyze out").out, HasSubstr("tiny and frequent: tiny."));
    EXPECT_EQ(run("--sample-rate 0 --throttle off", "300000").value("visits", 0, "tiny"), 300'000);
}

TEST_F(Instrumented, ScoresFilterLeavesOutWhatFilledTheTrace) {
    run("--throttle off", "50000");
    EXPECT_THAT(sh("waitscope score out -o rules").out,
                testing::ContainsRegex("\n- .* USR +tiny\n"));
    const Analysed a = run("--filter rules --sample-rate 0", "50000");
    EXPECT_EQ(a.value("visits", 0, "tiny"), 0);
    EXPECT_EQ(a.value("visits", 0, "leaf"), 21);
}

TEST_F(Instrumented, FiltersGoByNamesFilesAndLimits) {
    const Analysed by_name =
        filtered("SCOREP_REGION_NAMES_BEGIN EXCLUDE st?p SCOREP_REGION_NAMES_END");
    EXPECT_EQ(by_name.value("visits", 0, "main/leaf"), 21);
    EXPECT_EQ(filtered("SCOREP_FILE_NAMES_BEGIN EXCLUDE */programs/*.c SCOREP_FILE_NAMES_END")
                  .total("visits"),
              1);
    EXPECT_EQ(filtered("leaf -- 5").value("visits", 0, "leaf"), 5);
    EXPECT_EQ(filtered("step -- 2 R").value("visits", 0, "leaf"), 5);
}

TEST_F(Instrumented, MaxSizeStopsTheRecordingAndSaysFromWhen) {
    ASSERT_EQ(
        sh("waitscope record --throttle off --max-size 1M -o out -- instrumented 500000").status,
        0);
    EXPECT_NEAR(static_cast<double>(valid_archive().result.run.bytes), 1 << 20, 1 << 18);
    EXPECT_THAT(sh("waitscope analyze out").err,
                testing::ContainsRegex("from [0-9.]+ s on: the recording reached its --max-size"));
}

TEST_F(Instrumented, RecordingStopsBeforeTheDiskIsFull) {
    if (sh("mkdir disk; unshare -m mount -t tmpfs none disk").status != 0) {
        GTEST_SKIP() << "this user may not mount a small file system";
    }
    const Outcome outcome = sh(R"(unshare -m sh -c 'mount -t tmpfs -o size=20M none disk &&
        waitscope record --throttle off -o disk/out -- instrumented 3000000 && cp -r disk/out .')");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(valid_archive().problems()["data_loss"], 1);
}

TEST_F(Instrumented, WrongOptionsAreRefusedBeforeTheProgramStarts) {
    write_file(folder / "rules", "a -- 1\n\nb -- many\n");
    expect_refusal("waitscope record --filter rules -- echo ran", 1, "rules, line 3: \"many\"");
    expect_refusal("WAITSCOPE_FILTER=missing waitscope record -- echo ran", 1, "No such file");
    expect_refusal("waitscope record --window 5:2 -- echo ran", 2, "is no span of seconds");
    expect_refusal("WAITSCOPE_MAX_SIZE=lots waitscope record -- echo ran", 2, "is no size");
    expect_refusal("waitscope record --sample-rate -1 -- echo ran", 2, "--sample-rate");
}

class Annotated : public Shell {};

TEST_F(Annotated, RegionsCountersMarkersAndPausesAreRecorded) {
    EXPECT_EQ(sh("annotated").out, "0\n");
    EXPECT_EQ(sh("waitscope record -o out -- annotated").out, "1\n");
    const Analysed a = valid_archive();
    EXPECT_GT(a.inclusive("time", 0, "main/outer region/callee"), 0.05);
    EXPECT_EQ(a.value("visits", 0, "unseen"), 0);
    EXPECT_NEAR(a.total("residual"), 2.5, 1e-9);
    EXPECT_NEAR(a.total("vt count"), -3, 1e-9);
    for (const char* path : {"vt/vt by id", "as_for_score_p/scorep", "epik"}) {
        EXPECT_EQ(a.value("visits", 0, path), 1) << path;
    }
    EXPECT_THAT(sh("otf2-marker out/traces.otf2").out,
                testing::ContainsRegex("half way(.|\n)*from vt"));
}

TEST_F(Annotated, TheHeadersWorkInCppAndWithoutTheOtherToolsSwitches) {
    const std::string build =
        "c++ -x c++ -std=c++11 -O2 -Wall -Wextra -Werror -I$SOURCE/include "
        "-I$SOURCE/include/waitscope/compat -o app $PROGRAMS/annotated.c -ldl ";
    const Analysed a = record(build + "-DVTRACE && waitscope record -o out -- ./app");
    EXPECT_EQ(a.value("visits", 0, "scope/tracer"), 1);
    EXPECT_EQ(a.inclusive("visits", 0, "scope/vt"), 0);
    EXPECT_EQ(a.value("visits", 0, "epik"), 0);
    EXPECT_EQ(sh(build + "&& ./app").out, "0\n");
}

TEST_F(Annotated, FortranHasTheSame) {
    if (!has("gfortran")) {
        GTEST_SKIP() << "gfortran is not installed";
    }
    EXPECT_EQ(sh("gfortran -Wall -Werror -o app $SOURCE/include/waitscope/waitscope.f90 "
                 "$PROGRAMS/annotated.f90 -ldl && ./app")
                  .out,
              "F\n");
    const Analysed a = record("waitscope record -o out -- ./app");
    EXPECT_EQ(a.value("visits", 0, "solve"), 1);
    EXPECT_NEAR(a.total("residual"), 2.5, 1e-9);
}

class Names : public Shell {
protected:
    Analysed run(const std::string& preparation) const {
        return record("cp $(command -v openmp) app; " + preparation +
                      "; waitscope record --force -o out -- ./app serial");
    }
};

TEST_F(Names, ComeWithFilesAndInlinedFunctionsFromASeparateDebugFile) {
    const Analysed a =
        run("objcopy --only-keep-debug app app.debug; strip app; objcopy "
            "--add-gnu-debuglink=app.debug app");
    EXPECT_THAT(first_cause(a), testing::EndsWith("guilty/sleep_ms/nanosleep"));
    EXPECT_THAT(a.json(),
                testing::ContainsRegex(
                    R"("guilty", ?"file": ?"[^"]*/tests/programs/openmp.c", ?"line": ?[1-9])"));
}

TEST_F(Names, AreOffsetsInAStrippedProgram) {
    EXPECT_THAT(first_cause(run("strip app")),
                testing::ContainsRegex("app\\+0x[0-9a-f]+/nanosleep"));
}

TEST_F(Names, AreNotTakenFromAProgramThatWasReplacedSince) {
    const Analysed a = record(
        "cp $(command -v openmp) app; waitscope record -o out -- sh -c './app serial; cp $(command "
        "-v threads) app'");
    EXPECT_THAT(first_cause(a), testing::ContainsRegex("app\\+0x[0-9a-f]+/nanosleep"));
    EXPECT_THAT(a.result.run.notes, ElementsAre(HasSubstr("has changed since the run")));
}

}  // namespace
}  // namespace waitscope::test
