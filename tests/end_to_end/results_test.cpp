// What becomes of a result: the algebra, the gate, and the exports' command line.

#include <sched.h>

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "end_to_end/shell.h"
#include "formats/cube/cube.h"

namespace waitscope::test {
namespace {

using testing::HasSubstr;

class Results : public Shell {
protected:
    // Rank 0 works for `work` and the others for 10, in loops at two lines; then they meet.
    void write_run(const std::string& name, uint32_t ranks, uint64_t work, int line) const {
        TestTrace t(ranks);
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            const uint64_t end = rank == 0 ? work : 10;
            t[rank]
                .enter(0, "main")
                .call(fmt::format("loop @a.c:{}", line), 0, 2)
                .enter(2, "solve(int)");
            t[rank].call(fmt::format("loop @a.c:{}", line + 5), 2, end).leave(end, "solve(int)");
            t[rank].barrier(end, work).leave(work, "main");
        }
        std::filesystem::copy(t.close().anchor.parent_path(), folder / name,
                              std::filesystem::copy_options::recursive);
    }

    void SetUp() override {
        write_run("before", 2, 50, 95);
        write_run("after", 2, 10, 100);
    }

    Analysed result_of(const std::string& command) const {
        const Outcome outcome = sh("waitscope " + command + " -o result.cubex");
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return Analysed(formats::read_cube(folder / "result.cubex"));
    }
};

TEST_F(Results, DiffSaysWhatMovedThoughLinesDid) {
    const Outcome outcome =
        sh("waitscope analyze before --cube b.cubex >/dev/null; waitscope diff b.cubex after");
    EXPECT_THAT(outcome.out, HasSubstr("The run takes 80% less time: 50 s -> 10 s."));
    EXPECT_THAT(outcome.out, HasSubstr("Parallel efficiency 60% -> 100%"));
    EXPECT_THAT(outcome.out, HasSubstr("wait at barrier, 20 s -> 0 s, gone"));
    const Analysed a = result_of("diff before after");
    EXPECT_EQ(a.result.profile.paths.size(), 5);
    EXPECT_EQ(a.value("time", 0, "solve(int)/loop @a.c:100"), 40);
    EXPECT_EQ(a.total("visits"), 0);
    EXPECT_EQ(result_of("diff after before").total("mpi_barrier_wait"), -40);
    const auto json = nlohmann::json::parse(sh("waitscope diff before after --json -").out);
    EXPECT_EQ(json["after"]["seconds"], 10);
    EXPECT_EQ(json["metrics"]["time"]["total"], 80);
}

TEST_F(Results, DiffCopesWithOtherRankCounts) {
    write_run("wide", 4, 20, 95);
    const Outcome outcome = sh("waitscope diff before wide");
    EXPECT_THAT(outcome.out, HasSubstr("from 2 ranks with 2 threads to 4 ranks"));
    EXPECT_THAT(outcome.out, HasSubstr("wait at barrier, 20 s -> 7.5 s"));
    EXPECT_THAT(result_of("diff before wide").by_location("time"),
                testing::ElementsAre(30, 30, -20, -20));
}

TEST_F(Results, MeanAveragesAndMergeTakesTheLastThatHoldsAMetric) {
    EXPECT_EQ(result_of("mean before after after after").total("mpi_barrier_wait"), 10);
    EXPECT_EQ(result_of("merge before after").total("mpi_barrier_wait"), 0);
    TestTrace t(1);
    const trace::Counter counter{"flops", "#", trace::Counter::Mode::Increment, 1};
    const trace::TypedValue reading{trace::ValueType::Uint64, 7};
    t[0].enter(0, "main")
        .at(1, trace::Metric{t.definitions().add_counters({&counter, 1}), {&reading, 1}})
        .leave(1, "main");
    const Analysed merged = result_of("merge " + t.close().anchor.string() + " before");
    EXPECT_EQ(merged.value("flops", 0, "main"), 7);
    EXPECT_EQ(merged.total("time"), 100);
}

TEST_F(Results, TheMeanOfARunWithItselfIsThatRun) {
    const std::string run = "$SOURCE/tests/samples/score-p/hybrid";
    const auto alone = nlohmann::json::parse(sh("waitscope analyze --json - " + run).out);
    for (const char* command :
         {"mean $run $run", "merge $run $run", "cut -p MPI_Init_thread $run"}) {
        const auto json = nlohmann::json::parse(
            sh(fmt::format("run={}; waitscope {} --json -", run, command)).out);
        EXPECT_EQ(json["efficiency"], alone["efficiency"]) << command;
        EXPECT_EQ(json["run"]["seconds"], alone["run"]["seconds"]) << command;
    }
}

TEST_F(Results, ASummaryHoldsNothingThatComesFromWaits) {
    sh("waitscope record --summary -o summary -- $MPIRUN -n 2 planted late_sender");
    for (const std::string metric : {"mpi_latesender", "delay_mpi", "critical_path"}) {
        expect_refusal("waitscope analyze summary >/dev/null --fail-if '" + metric + " > 1%'", 1,
                       "result has no " + metric);
    }
    EXPECT_EQ(sh("waitscope analyze summary --fail-if 'delay > 1' --fail-if 'mpi > 0'").status, 3);
    EXPECT_EQ(result_of("merge before summary").total("delay"), 40);
    EXPECT_EQ(result_of("mean before summary").total("mpi_barrier_wait"), 40);
}

TEST_F(Results, ACubeFileOfAnyNameKeepsItsPatternsAndProblems) {
    sh("rm before/traces/1.evt; waitscope analyze before --patterns scalasca --cube b.cube");
    const auto alone = nlohmann::json::parse(sh("waitscope analyze before --json -").out);
    const auto json = nlohmann::json::parse(sh("waitscope analyze b.cube --json -").out);
    EXPECT_EQ(json["patterns"], "scalasca");
    EXPECT_EQ(json["problems"], alone["problems"]);
    EXPECT_FALSE(json["problems"].empty());
}

TEST_F(Results, AStreamMayHaveMoreLanesThanFilesMayBeOpen) {
    const std::vector<std::string> kernels(
        600, R"({"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":0,"dur":5})");
    write_file(folder / "lanes.json", fmt::format("[{}]", fmt::join(kernels, ",")));
    for (const char* call :
         {"import lanes.json -o lanes", "check lanes", "export lanes --to ctf -o ctf",
          "export lanes --to perfetto -o lanes.pftrace", "analyze lanes --html lanes.html"}) {
        const Outcome outcome = sh(std::string("ulimit -n 128; waitscope ") + call);
        EXPECT_EQ(outcome.status, 0) << call << ": " << outcome.err;
    }
    EXPECT_EQ(result_of("mean lanes lanes").total("device_kernel_count"), 600);
}

TEST_F(Results, NoOutputReplacesAnInput) {
    std::filesystem::create_directory(folder / "ranks");
    write_file(folder / "ranks/0.json", R"([{"ph":"X","cat":"kernel","name":"k","ts":0,"dur":5}])");
    sh("ln -s before link");
    for (const char* call :
         {"analyze ranks/0.json --json ranks/0.json", "analyze ranks --json ./ranks/0.json",
          "export ranks/0.json --to perfetto -o ranks/0.json",
          "analyze before --html link/traces.def",
          "diff after before/traces.otf2 -o before/traces/0.evt"}) {
        expect_refusal(std::string("waitscope ") + call, 2, "would destroy the input");
    }
    expect_refusal("waitscope analyze before --json x --cube $PWD/x", 2, "two outputs");
    const std::string beside = "waitscope analyze ranks --json ranks/result.json";
    EXPECT_EQ(sh(beside + " && " + beside).status, 0);
}

TEST_F(Results, CtfGoesIntoAnEmptyFolderAndLeavesItInPlace) {
    const Outcome outcome = sh(R"(mkdir real; ln -s real link; cd real
        waitscope export ../before --to ctf -o . && waitscope export ../after --to ctf -o ../link &&
        test -L ../link && ls -A | xargs)");
    EXPECT_EQ(outcome.out, "definitions location_0 location_1 metadata\n");
    expect_refusal("touch real/location_notes; waitscope export before --to ctf -o real", 1,
                   "a folder of its own");
}

TEST_F(Results, CutKeepsOrInlinesASubtree) {
    const Analysed kept = result_of("cut before --root solve");
    EXPECT_EQ(kept.total("time"), 48 + 8);
    EXPECT_EQ(kept.path_name(profile::CallPathId{1}), "/solve(int)/loop @a.c:100");
    const Analysed inlined = result_of("cut -p 'solve(int)' before");
    EXPECT_EQ(inlined.value("time", 0, "main"), 48);
    EXPECT_EQ(inlined.value("visits", 0, "main"), 1);
    EXPECT_EQ(inlined.total("time"), 100);
    expect_refusal("waitscope cut before -r slove", 2, "did you mean solve?");
    expect_refusal("waitscope cut before", 2, "needs --root");
    expect_refusal("waitscope diff before after after", 2, "takes 2 inputs");
}

TEST_F(Results, TheGateSaysWhichConditionHeld) {
    const Outcome outcome = sh(
        "waitscope analyze before --fail-if 'mpi_barrier_wait > 39%' --fail-if mpi_latesender\\>0 "
        "--fail-if 'efficiency.parallel<0.8' --json out.json; echo $?; test -s out.json");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, testing::EndsWith("3\n"));
    EXPECT_EQ(
        outcome.err,
        "waitscope: --fail-if 'mpi_barrier_wait > 39%' holds: mpi_barrier_wait is 40 s, 40% of all "
        "time\n"
        "waitscope: --fail-if 'efficiency.parallel<0.8' holds: efficiency.parallel is 0.600\n");
    const std::pair<const char*, int> cases[] = {
        {"mpi_barrier_wait > 40%", 0}, {"mpi_barrier_wait >= 40s", 3},   {"mpi > 40", 0},
        {"mpi > 39999ms", 3},          {"efficiency.parallel < 60%", 0}, {"visits > 9", 3},
        {"run.seconds > 49s", 3}};
    for (const auto& [condition, status] : cases) {
        EXPECT_EQ(sh(fmt::format("waitscope analyze --fail-if '{}' before", condition)).status,
                  status)
            << condition;
    }
    expect_refusal("waitscope analyze before --fail-if 'mpi_late_sender > 1'", 2,
                   "did you mean mpi_latesender?");
    expect_refusal("waitscope analyze before --fail-if 'visits > 1%'", 2, "does not fit visits");
    expect_refusal("waitscope analyze before --fail-if 'mpi = 1'", 2, "is no condition");
    expect_refusal("waitscope analyze before --fail-if 'mpi > much'", 2, "has no limit");
    expect_refusal(
        "waitscope analyze before --json x --fail-if 'efficiency.device_parallel < 1' >/dev/null",
        1, "result has no efficiency.device");
}

TEST_F(Results, ExportsAppearWholeAndReplaceOnlyTheirLike) {
    EXPECT_EQ(
        sh("waitscope export before --to ctf -o ctf/ && waitscope export after --to ctf -o ctf "
           "--ranks 1 --window 1: &&"
           "waitscope export before --to perfetto -o - >p && test -s p && ls -A . ctf | xargs")
            .out,
        ".: after before ctf p ctf: definitions location_1 metadata\n");
    expect_refusal("waitscope export before --to ctf -o after", 1, "needs a folder of its own");
    expect_refusal("waitscope export before -o x", 2, "needs --to");
    expect_refusal("waitscope export before --to ctf -o x --ranks 2-3", 2, "the trace has 2 ranks");
    expect_refusal("waitscope export before --to ctf -o x --ranks 1,,", 2, "is no list of ranks");
    expect_refusal("waitscope export before --to perfetto -o x --window 60:70", 2,
                   "after the trace's end");
    expect_refusal(
        "waitscope analyze before --cube b.cubex >/dev/null; waitscope export b.cubex --to ctf -o "
        "x",
        1, "has no events");
    EXPECT_EQ(sh("ls -A | xargs").out, "after b.cubex before ctf p\n");
}

TEST_F(Shell, DiffOfLammpsShowsTheWaitGoingAway) {
    if (!has("lmp")) {
        GTEST_SKIP() << "LAMMPS is not installed";
    }
    // On one core, both ranks lose alike to whatever else runs. The steps are made few and long, so
    // that the planted wait outweighs the scheduler's time slices.
    const Outcome outcome = sh("core=" + std::to_string(::sched_getcpu()) + R"sh(
        sed -e 's/0 28 0 16/0 24 0 16/' -e 's/cut 2.5/cut 5.0/' $SOURCE/examples/imbalanced.lmp >input
        lammps="taskset -c $core $MPIRUN -n 2 lmp -log none -in input -var steps 30"
        waitscope record -o before -- $lammps >/dev/null
        waitscope record -o after -- $lammps -var balanced 1 >/dev/null
        waitscope diff before after)sh");
    EXPECT_THAT(
        outcome.out,
        testing::ContainsRegex(
            "each thread:\n +-[^\n]*late receiver[^\n]*\n *MPI_Send <- [^\n]*reverse_comm"));
}

}  // namespace
}  // namespace waitscope::test
