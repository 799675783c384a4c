#include <nlohmann/json.hpp>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using CommandLine = Shell;

const std::string sample = " \"$SOURCE/tests/samples/score-p/late_sender\" ";

TEST_F(CommandLine, AWrongCallExitsWith2) {
    expect_refusal("waitscope analyse x", 2, "analyse is not a command");
    expect_refusal("waitscope analyze", 2, "TRACE is required");
    expect_refusal("waitscope check a b", 2, "not expected: b");
    expect_refusal("waitscope analyze x --threads 0", 2, "--threads");
    expect_refusal("waitscope analyze x --patterns some", 2, "--patterns");
    expect_refusal("waitscope run --", 2, "a command to run");
    expect_refusal("waitscope record --frce -- true", 2, "--frce");
    expect_refusal("WAITSCOPE_MMAP=no waitscope record -- true", 2, "--mmap");
    EXPECT_EQ(sh("waitscope").status, 2);
    EXPECT_THAT(sh("waitscope --help").out, HasSubstr("analyze"));
    EXPECT_THAT(sh("waitscope run --help").out, HasSubstr("--force"));
}

TEST_F(CommandLine, UnusableInputExitsWith1AndLeavesNothing) {
    expect_refusal("waitscope analyze missing --json out.json", 1, "missing: No such file");
    expect_refusal("waitscope analyze" + sample + "--json no/out.json", 1,
                   "cannot write no/out.json");
    expect_refusal("waitscope analyze" + sample + "--json /dev/full", 1, "No space left");
    expect_refusal("waitscope analyze" + sample + ">/dev/full", 1, "cannot write standard output");
    expect_refusal("waitscope run -- no-such-program", 1, "no-such-program: command not found");
    expect_refusal("waitscope run -o out -- /etc/passwd", 1, "Permission denied");
    expect_refusal("waitscope run -o /proc/out -- touch ran", 1, "cannot record into /proc/out");
    expect_refusal("waitscope run -o /etc/passwd -- touch ran", 1, "Not a directory");
    EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(CommandLine, JsonOnStandardOutputIsAloneThereAndTheSameOnAnyThreads) {
    const Outcome one = sh("waitscope analyze" + sample + "--json - --threads 1");
    EXPECT_EQ(one.err, "");
    EXPECT_NEAR(nlohmann::json::parse(one.out)["metrics"]["mpi_latesender"]["total"], 0.075, 0.002);
    const Outcome seven = sh("waitscope analyze" + sample + "--json out.json --threads 7");
    EXPECT_THAT(seven.out, HasSubstr("late sender, 3 times"));
    EXPECT_EQ(read_file(folder / "out.json"), one.out);
}

TEST_F(CommandLine, TheCommandGetsItsArgumentsInputAndStatusUnchanged) {
    const Outcome outcome = sh(
        R"(echo in | waitscope run -- sh -c 'cat; printf "<%s>" "$@"; exit 7' x '' '[a,b]' -- -o)");
    EXPECT_EQ(outcome.out, "in\n<><[a,b]><--><-o>");
    EXPECT_EQ(outcome.status, 7);
    EXPECT_EQ(sh("waitscope record echo -o --force -- x").out, "-o --force -- x\n");
    EXPECT_EQ(sh("waitscope record -- sh -c 'kill -USR1 $$'").status, 128 + SIGUSR1);
    EXPECT_EQ(sh("echo 'echo hi' >job; chmod +x job; waitscope record -- ./job").out, "hi\n");
}

TEST_F(CommandLine, ARunWithoutMpiSaysSoAndLeavesNoFolder) {
    expect_refusal("waitscope run -- sh -c 'true | true'", 0, "nothing was recorded: no process");
    expect_refusal("waitscope run -o out -- false", 1, "failed with status 1 before any parallel");
    EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(CommandLine, AStaticProgramRunsUnharmedAndIsNamed) {
    if (sh("cc -static -o app $PROGRAMS/instrumented.c").status != 0) {
        GTEST_SKIP() << "there is no static C library";
    }
    expect_refusal("waitscope run -- env ./app", 0, "./app is statically linked");
}

TEST_F(CommandLine, AnotherMpiRunsUnharmedAndIsNamed) {
    const Outcome outcome = sh("waitscope run -- other_mpi_user");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out, "-77\n");
    EXPECT_THAT(outcome.err, HasSubstr("libother_mpi.so, and this waitscope has wrappers for"));
}

TEST_F(CommandLine, ARecordingIsReplacedOnlyWithForce) {
    ASSERT_EQ(sh("waitscope record -o out -- $MPIRUN -n 3 coverage oddities").status, 0);
    const std::string snapshot = "echo mine >out/notes.txt; find out -type f | sort | xargs cksum";
    const std::string before = sh(snapshot).out;
    expect_refusal("waitscope record -o out -- touch ran", 1, "out already holds a recording");
    expect_refusal("waitscope record -o out --force -- no-such-program", 1, "not found");
    EXPECT_EQ(sh(snapshot).out, before);

    ASSERT_EQ(sh("waitscope record -o out --force -- $MPIRUN -n 2 planted finalize").status, 0);
    const Analysed replaced = valid_archive();
    EXPECT_EQ(replaced.result.run.ranks, 2);
    EXPECT_TRUE(replaced.problems().empty());
    EXPECT_EQ(read_file(folder / "out/notes.txt"), "mine\n");
}

TEST_F(CommandLine, RunWritesAReportThatNeverOutlivesItsTraceOrReplacesAUsersFile) {
    const std::string rest = " --force -o out -- $MPIRUN -n 2 planted finalize";
    EXPECT_THAT(sh("waitscope run" + rest).err, HasSubstr("Report: out/report.html"));
    EXPECT_THAT(read_file(folder / "out/report.html"), HasSubstr("part-timeline"));
    EXPECT_EQ(sh("waitscope record" + rest + " && test ! -e out/report.html").status, 0);
    write_file(folder / "out/report.html", "mine");
    EXPECT_THAT(sh("waitscope run" + rest).err, HasSubstr("is in the way of the report"));
    EXPECT_EQ(read_file(folder / "out/report.html"), "mine");
}

TEST_F(CommandLine, ForceRemovesNothingThatIsNotARecording) {
    sh("mkdir -p out/traces; echo mine >out/traces/1.def; printf '#!/no/such\n' >bad; chmod +x "
       "bad");
    expect_refusal("waitscope record --force -o out -- true", 1, "out/traces is in the way");
    expect_refusal("waitscope record --force -o out -- ./bad", 1, "its interpreter /no/such");
    EXPECT_EQ(read_file(folder / "out/traces/1.def"), "mine\n");
    expect_refusal("waitscope record -o gone -- rm -r gone", 1,
                   "was removed while the command ran");
}

TEST_F(CommandLine, AJobOfSeveralProgramsSharesAFolderAndOneThatIsPartlyRecordedSaysSo) {
    sh("cp $(command -v planted) other; $MPIRUN -n 1 waitscope record -- planted finalize : -n 1 "
       "waitscope record -- ./other finalize");
    EXPECT_EQ(valid_archive("waitscope-job-1").result.run.ranks, 2);
    EXPECT_THAT(
        sh("$MPIRUN -n 1 waitscope run -o out -- planted finalize : -n 1 planted finalize").err,
        HasSubstr("`waitscope analyze out`"));
}

TEST_F(CommandLine, CheckExitsWith3OnlyForAnInvalidTrace) {
    EXPECT_EQ(sh("waitscope check" + sample).status, 0);
    EXPECT_EQ(sh("cp -r" + sample + "copy; rm copy/traces/1.evt; waitscope check copy").status, 3);
    expect_refusal("waitscope check missing", 1, "No such file");
}

TEST_F(CommandLine, DefaultFoldersAreNamedAfterTheProgramAndNumbered) {
    const Outcome outcome = sh(R"(waitscope record -- $MPIRUN -n 1 planted finalize
                                  $MPIRUN -n 2 waitscope record -- planted finalize; ls)");
    EXPECT_EQ(outcome.out, "waitscope-planted-1\nwaitscope-planted-2\n");
    EXPECT_EQ(valid_archive("waitscope-planted-2").result.run.ranks, 2);
}

TEST_F(CommandLine, WorksFromAndIntoPathsWithSpaces) {
    const Outcome outcome = sh(R"(mkdir 'my tools'; cp -r "$BUILD/bin" "$BUILD/lib" 'my tools'
        'my tools/bin/waitscope' run -o 'my run/1' -- $MPIRUN -n 2 planted late_sender)");
    EXPECT_THAT(outcome.err, HasSubstr("Rank 1 waits"));
}

TEST_F(CommandLine, TheRecorderNeedsOnlyLibcAndExportsOnlyWhatItWraps) {
    const std::string library = " \"$BUILD/lib/waitscope/libwaitscope-record.so\" ";
    // Before glibc 2.34, the C library is several files.
    const std::string needed =
        __GLIBC_PREREQ(2, 34) ? "[libc.so.6]\n" : "[libdl.so.2]\n[libpthread.so.0]\n[libc.so.6]\n";
    EXPECT_EQ(
        sh("readelf -d" + library + "| grep NEEDED | grep -v 'ld-linux' | grep -o '\\[.*'").out,
        needed);
    const std::string wrapped =
        "^(P?MPI_|cl[A-Z]|GOMP_|OMP_3.0$|omp_|__kmpc_doacross_|pthread_|_ZN4c10d|_ZN5torch|"
        "InitializeInjection|ompt_|__cyg_profile_|__gmon_start__|waitscope_annotate|"
        "_Fork$|sem_clockwait$)";  // The C library has had these two only since 2.34 and 2.30.
    EXPECT_EQ(
        sh("names() { nm -D --defined-only \"$@\" | cut -d' ' -f3 | cut -d@ -f1 | sort -u; }\n"
           "names $(for part in c.so.6 dl.so.2 pthread.so.0 util.so.1; do\n"
           "    cc -print-file-name=lib$part; done) >libc; names" +
           library + "| comm -23 - libc | grep -vE '" + wrapped + "'; wc -l <libc | grep -c ...")
            .out,
        "1\n");
}

}  // namespace
}  // namespace waitscope::test
