#include <nlohmann/json.hpp>

#include "end_to_end/shell.h"
#include "report/words/finding_words.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Diagnosis : public Shell {
protected:
    double replayed(const std::string& options) const {
        const Outcome outcome = sh("waitscope whatif out --json - " + options);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        const auto json = nlohmann::json::parse(outcome.out);
        return json["after"]["seconds"].get<double>() - json["before"]["seconds"].get<double>();
    }
};

// Ten steps in which rank 1 sleeps for 200 ms, and the other for 80 ms.
TEST_F(Diagnosis, WhatIfPredictsChangesAndRefusesWrongCalls) {
    record(
        "waitscope record -o out -- $MPIRUN -n 2 $BUILD/bench/faults/mpi_faults imbalance sleep");
    EXPECT_EQ(replayed(""), 0);
    EXPECT_NEAR(replayed("--balance solve"), -0.6, 0.15);
    EXPECT_NEAR(replayed("--scale solve=0.5"), -1, 0.25);
    EXPECT_NEAR(replayed("--scale solve=0.1 --ranks 1"), -1.2, 0.25);
    EXPECT_THAT(sh("waitscope whatif out --balance solve").out, HasSubstr("a gain of"));
    expect_refusal("waitscope whatif out --balance slove", 2, "did you mean solve");
    expect_refusal("waitscope whatif out --scale solve", 2, "is not like solve=0.5");
    expect_refusal("waitscope whatif out --scale solve=-1", 2, "is not like solve=0.5");
    expect_refusal("waitscope whatif out --ranks 2", 2, "the trace has 2 ranks");
    expect_refusal("waitscope whatif out --json out/traces.otf2", 2, "out");
}

TEST_F(Diagnosis, AWaitHasTheLineOfItsCall) {
    const Analysed a = record(
        "waitscope record -o out -- $MPIRUN -n 2 $BUILD/bench/faults/mpi_faults imbalance sleep");
    const auto finding = std::ranges::find(a.result.findings, analysis::FindingKind::Imbalance,
                                           &analysis::Finding::kind);
    ASSERT_NE(finding, a.result.findings.end());
    const analysis::SourcePlace place = finding->wait_place.value();
    EXPECT_THAT(sh("sed -n " + std::to_string(place.line) + "p " + place.file).out,
                HasSubstr("MPI_Allreduce("));
}

// The first core that this process may use.
constexpr const char* on_one_core = "taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') ";

TEST_F(Diagnosis, ThreeRanksOnOneCoreHaveAThirdOfItEach) {
    if (sh("grep -qv ' 0$' /proc/self/schedstat && command -v taskset").status != 0) {
        GTEST_SKIP() << "the kernel does not count time in run queues, or taskset is missing";
    }
    const Analysed a = record(std::string("waitscope record -o out -- $MPIRUN -n 3 ") +
                              on_one_core + "$BUILD/bench/faults/mpi_faults even compute");
    EXPECT_LT(a.result.efficiency.overall.parallel, 0.4);
    EXPECT_LT(a.total("blocked"), 0.1 * a.total("cpu_wait"));
    const analysis::Finding& finding = a.result.findings.at(0);
    EXPECT_EQ(finding.kind, analysis::FindingKind::CpuContention);
    EXPECT_THAT(report::words_for(a.result, finding).because, HasSubstr("3 threads of ranks 0-2"));
    EXPECT_EQ(finding.contention.value().cores.size(), 1);
    EXPECT_EQ(finding.contention->launcher, trace::Launcher::OpenMpi);
}

TEST_F(Diagnosis, AStrippedProgramIsNamedLaterFromItsDebugFile) {
    const Outcome run = sh(
        "mkdir debug && objcopy --only-keep-debug $BUILD/bench/faults/mpi_faults debug/any.name && "
        "strip -o app $BUILD/bench/faults/mpi_faults && "
        "waitscope record -o out -- $MPIRUN -n 2 ./app imbalance sleep && rm app && "
        "cp $BUILD/bench/faults/thread_faults debug/app && unset DEBUGINFOD_URLS && waitscope "
        "analyze out");
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, HasSubstr("app has no symbols"));
    EXPECT_THAT(run.out, Not(HasSubstr("+0x")));
    const Outcome named = sh("waitscope analyze out --debug-dir debug");
    EXPECT_THAT(named.out, HasSubstr("solve"));
    EXPECT_THAT(named.out, Not(HasSubstr("no symbols")));
    expect_refusal("waitscope analyze out --debug-dir missing", 1, "missing");
}

}  // namespace
}  // namespace waitscope::test
