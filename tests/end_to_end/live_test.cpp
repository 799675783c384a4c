// Looking at a job while it runs or hangs.

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "end_to_end/shell.h"

namespace waitscope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Lt;
using testing::Not;

const std::string three_ranks = "$MPIRUN -n 3 hangs ";

std::string on_one_line(const std::string& text) {
    return std::regex_replace(text, std::regex("\\s+"), " ");
}

struct Seen {
    const nlohmann::json& thread(uint32_t rank, uint32_t number = 0) const {
        for (const nlohmann::json& location : status["locations"]) {
            if (location["rank"] == rank && location["thread"] == number) {
                return location;
            }
        }
        throw std::runtime_error("there is no such thread in " + status.dump());
    }

    std::vector<std::string> stack(uint32_t rank, uint32_t number = 0) const {
        return thread(rank, number)["stack"];
    }

    std::vector<std::string> problems() const {
        std::vector<std::string> kinds;
        for (const nlohmann::json& problem : status["problems"]) {
            kinds.push_back(problem["kind"]);
        }
        return kinds;
    }

    std::string text;
    nlohmann::json status;
    Outcome rest;  // Of what came after the look.
};

class Live : public Shell {
protected:
    // Records the command until `status` says `awaited`. Then it runs `then`, and ends the job.
    Seen look(const std::string& command, const std::string& awaited,
              const std::string& options = "", const std::string& then = "",
              const std::string& where = "") const {
        write_file(folder / "look.sh", fmt::format(R"(
            setsid waitscope record --timeout 3m --force -o out {} -- {} >log 2>&1 & job=$!
            for attempt in $(seq 400); do
                sleep 0.3
                waitscope status out >text 2>/dev/null && grep -qE '{}' text && break
            done
            waitscope status out --json status.json >/dev/null
            {}
            kill -TERM -$job; wait)",
                                                   options, command, awaited, then));
        const Outcome rest = sh("export MPIRUN BUILD PROGRAMS; " + where + "sh look.sh");
        return {on_one_line(read_file(folder / "text")),
                nlohmann::json::parse(read_file(folder / "status.json")), rest};
    }

    Seen look_at_hang(const std::string& command, const std::string& options = "") const {
        return look(command, stands, options);
    }

    // While the command runs, each snapshot gives a result without problems.
    void expect_sound_snapshots(const std::string& command) const {
        const Outcome outcome = sh(fmt::format(R"(
            waitscope record --timeout 3m -o out -- {} & job=$!
            until [ -d out/traces.recording ]; do sleep 0.01; done
            for turn in $(seq 12); do
                waitscope status out >/dev/null && waitscope analyze --live out >/dev/null || echo failed
                sleep 0.0$turn
                [ $turn != 10 ] || touch stop
            done
            wait $job)",
                                               command));
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
        EXPECT_THAT(valid_archive().problems(), IsEmpty());
    }

    const std::string stands = "Nothing has progressed for ([3-9][.]|[1-9][0-9])";
};

TEST_F(Live, ADeadlockIsNamedAndNothingIsChanged) {
    const Seen seen = look(three_ranks + "ring", stands, "", R"(
        ls -R out >before; waitscope analyze --live out --json live.json >live
        waitscope analyze out; echo $?; ls -R out | diff before -)");
    EXPECT_THAT(seen.text, HasSubstr("deadlock: rank 0 in MPI_Recv from 1 (tag 7); rank 1 in "
                                     "MPI_Recv from 2 (tag 7); rank 2 in MPI_Recv from 0 (tag 7)"));
    EXPECT_THAT(seen.text, HasSubstr("Ranks 0-2: waiting in MPI_Recv for "));
    EXPECT_EQ(seen.status["running"], true);
    EXPECT_THAT(seen.stack(1), AllOf(Contains("main"), Contains("MPI_Recv")));
    EXPECT_EQ(seen.stack(1).back(), "MPI_Recv");
    EXPECT_THAT(seen.thread(1)["blocked_seconds"].get<double>(), Gt(2.9));
    EXPECT_EQ(nlohmann::json::parse(read_file(folder / "live.json"))["problems"],
              seen.status["problems"]);
    EXPECT_EQ(seen.rest.out, "1\n");
    EXPECT_THAT(seen.rest.err, AllOf(HasSubstr("waitscope status out"), HasSubstr("--live")));

    const nlohmann::json ended = nlohmann::json::parse(sh("waitscope status out --json -").out);
    EXPECT_EQ(ended["running"], false);
    EXPECT_EQ(ended["problems"][0]["kind"], "deadlock");
    EXPECT_EQ(ended["locations"][1]["stack"], seen.stack(1));
}

TEST_F(Live, RanksInDifferentCollectivesAreADeadlock) {
    const Seen seen = look_at_hang(three_ranks + "mismatch");
    EXPECT_THAT(seen.text, HasSubstr("deadlock: rank 0 in MPI_Allreduce; rank 1 in MPI_Barrier"));
    EXPECT_THAT(seen.text, HasSubstr("Ranks 0, 2: waiting in MPI_Allreduce"));
}

TEST_F(Live, ARankThatComputesHoldsUpTheRest) {
    const Seen seen = look_at_hang(three_ranks + "computes");
    EXPECT_THAT(seen.text, HasSubstr("Rank 2 holds up the rest. Rank 2: computing, last progress"));
    EXPECT_THAT(seen.text, HasSubstr("rank 2 to enter the same collective"));
    EXPECT_THAT(seen.stack(2), Contains("spin"));
    EXPECT_EQ(seen.thread(2)["blocked_seconds"], 0);
    EXPECT_THAT(seen.problems(), ElementsAre("blocked_at_end"));
}

TEST_F(Live, ARequestThatIsCompleteMakesNoCycle) {
    const Seen seen = look_at_hang(three_ranks + "halo");
    EXPECT_THAT(seen.text, HasSubstr("Rank 2 holds up the rest."));
    EXPECT_THAT(seen.problems(), ElementsAre("blocked_at_end"));
}

TEST_F(Live, NorDoesASendThatIsNotListed) {
    EXPECT_THAT(look_at_hang(three_ranks + "large_send").problems(), ElementsAre("blocked_at_end"));
}

TEST_F(Live, PollsAndSleepsAreNoProgress) {
    const Seen seen = look_at_hang(three_ranks + "polls");
    EXPECT_THAT(seen.text, HasSubstr("Rank 2 holds up the rest."));
    EXPECT_THAT(seen.stack(2), Contains("polls"));
}

TEST_F(Live, ARankInAReadThatIsNotRecordedHasItsStackAndFile) {
    for (const std::string options : {"", "--mmap off"}) {
        const Seen seen = look_at_hang(three_ranks + "reads", options);
        EXPECT_THAT(seen.text, HasSubstr("Rank 2 holds up the rest. Rank 2: blocked in "));
        EXPECT_THAT(seen.text, HasSubstr("/input for "));
        EXPECT_THAT(seen.stack(2),
                    AllOf(Contains("main"), Contains("reads"), Contains("read_input")));
        EXPECT_THAT(seen.thread(2)["blocked_seconds"].get<double>(), Gt(2));
        const Analysed killed = valid_archive();
        EXPECT_GT(killed.inclusive("blocked", 2, "read_input"), 2);
        EXPECT_EQ(killed.problems()["data_loss"], options.empty() ? 0 : 1);
    }
}

TEST_F(Live, ADeadRankIsToldFromAStoppedOne) {
    const Seen dead = look("$MPIRUN --enable-recovery -n 3 hangs dies", "Rank 2: dead");
    EXPECT_THAT(dead.text, HasSubstr("Rank 2 holds up the rest. Rank 2: dead, last seen in"));
    EXPECT_THAT(dead.stack(2), Contains("dies"));
    const Seen stopped = look(three_ranks + "stops", "cut off");
    EXPECT_THAT(stopped.text,
                HasSubstr("Rank 2 holds up the rest. Rank 2: stopped, dead or cut off"));
}

TEST_F(Live, ThreadsWaitForLocksJoinsAndBarriers) {
    EXPECT_THAT(
        look_at_hang("thread_hangs locks").text,
        testing::ContainsRegex("deadlock: rank 0 thread . in pthread_mutex_lock for thread .; "
                               "rank 0 thread . in pthread_mutex_lock for thread . "));
    const Seen joins = look_at_hang("thread_hangs joins");
    EXPECT_THAT(joins.text,
                AllOf(HasSubstr("Thread 1 holds up the rest."), HasSubstr("thread 1 to end")));
    EXPECT_THAT(joins.stack(0, 1), Contains("spin"));
    EXPECT_THAT(look_at_hang("thread_hangs barrier").text,
                AllOf(HasSubstr("deadlock: "), HasSubstr("to release the lock"),
                      HasSubstr("to reach the barrier")));
}

TEST_F(Live, AWaitForADeviceIsSaidToBeOne) {
    if (sh("opencl").status != 0) {
        GTEST_SKIP() << "there is no OpenCL with a CPU device, such as PoCL";
    }
    EXPECT_THAT(look_at_hang("opencl hangs").text, HasSubstr("waiting for a device in clFinish"));
}

TEST_F(Live, APoolsWorkerHasItsPythonFrames) {
    if (!has("python3")) {
        GTEST_SKIP() << "python3 is not installed";
    }
    for (const std::string function : {"spin", "read"}) {
        const Seen seen = look_at_hang("python3 $PROGRAMS/python/hangs.py pool " + function);
        EXPECT_THAT(seen.text, testing::ContainsRegex("Worker . holds up the rest.*stack.* " +
                                                      function + "[a-z_]* hangs.py:[0-9]+"));
    }
}

TEST_F(Live, GlooWaitsForTheRankThatHasNotCome) {
    if (sh("test -x $BUILD/../pythons/torch/bin/torchrun").status != 0) {
        GTEST_SKIP() << "PyTorch is not installed; ./dev pythons does that";
    }
    const Seen seen = look(
        "$BUILD/../pythons/torch/bin/torchrun --standalone --local-addr 127.0.0.1 "
        "--nproc-per-node 2 $PROGRAMS/python/hangs.py gloo",
        "spin  hangs.py", "", "sleep 2; waitscope status out");
    EXPECT_THAT(on_one_line(seen.rest.out), AllOf(HasSubstr("Rank 1 holds up the rest."),
                                                  HasSubstr("Rank 0: waiting in gloo wait")));
}

TEST_F(Live, AJobThatMovesHasItsPace) {
    const Seen seen = look(three_ranks + "moves", "[3-9][0-9] steps");
    EXPECT_THAT(seen.status["pace"]["steps_per_second"].get<double>(), AllOf(Gt(7), Lt(10.5)));
    EXPECT_THAT(seen.status["pace"]["parallel_efficiency"].get<double>(), AllOf(Gt(0.5), Lt(0.75)));
    EXPECT_THAT(seen.problems(), IsEmpty());
    EXPECT_THAT(seen.text, Not(HasSubstr("up the rest")));
}

TEST_F(Live, ViewTakesASnapshot) {
    const Seen seen = look(three_ranks + "moves", "[0-9] steps", "", R"(
        waitscope view --live out >url & server=$!
        until [ -s url ] || ! kill -0 $server; do sleep 0.1; done
        kill $server; cat url)");
    EXPECT_THAT(seen.rest.out, testing::StartsWith("http://127.0.0.1:"));
}

TEST_F(Live, OtherHostsAreSeenWithoutMappedFiles) {
    const std::string cluster = "$PROGRAMS/three_hosts ";
    if (const Outcome trial = sh(cluster + "true"); trial.status != 0) {
        GTEST_SKIP() << "namespaces are not allowed here: " << trial.err;
    }
    const Seen seen = look("$MPIRUN --host h1,h2,h3 -n 3 $BUILD/tests/programs/hangs computes",
                           stands, "--mmap off", "", cluster);
    EXPECT_THAT(seen.text, HasSubstr("Rank 2 holds up the rest."));
    EXPECT_THAT(seen.stack(2), Contains("spin"));
    ASSERT_EQ(seen.status["hosts"].size(), 3);
    for (const nlohmann::json& host : seen.status["hosts"]) {
        EXPECT_THAT(host["age_seconds"].get<double>(), AllOf(Gt(0), Lt(4)));
        EXPECT_THAT(seen.text, HasSubstr(host["name"].get<std::string>() + " "));
    }
}

TEST_F(Live, HangAfterTellsOfEachStallOnceAndLeavesTheJobRunning) {
    const Outcome outcome =
        sh("waitscope run --hang-after 1.5 -o out -- " + three_ranks +
           "pauses 2>err; "
           "echo $?; grep -c 'the job is left running' err; grep -c 'Rank 2 holds' err");
    EXPECT_EQ(outcome.out, "0\n2\n2\n");
    EXPECT_THAT(valid_archive().problems(), IsEmpty());
    expect_refusal("waitscope run --hang-after 0 -- true", 2, "--hang-after");
}

TEST_F(Live, ARunThatIsKilledWhileHungHasItsLengthAndItsStacks) {
    const Outcome outcome = sh("waitscope run --timeout 7 -o out -- " + three_ranks + "ring");
    EXPECT_THAT(on_one_line(outcome.err),
                testing::ContainsRegex("Ranks 0-2: waiting in MPI_Recv .* stack MPI_Recv "));
    const Analysed analysed = valid_archive();
    EXPECT_THAT(analysed.result.run.seconds, AllOf(Gt(5), Lt(7.5)));
    for (const analysis::Finding& finding : analysed.result.findings) {
        EXPECT_EQ(finding.kind, analysis::FindingKind::CpuContention);
    }
}

TEST_F(Live, SnapshotsOfABusyMpiProgramAreSound) {
    expect_sound_snapshots(three_ranks + "busy");
}

TEST_F(Live, SnapshotsOfABusyOpenMpProgramAreSound) {
    expect_sound_snapshots("thread_hangs busy");
}

TEST_F(Live, SnapshotsOfABusyPoolAreSound) {
    if (!has("python3")) {
        GTEST_SKIP() << "python3 is not installed";
    }
    expect_sound_snapshots("python3 $PROGRAMS/python/hangs.py busy");
}

TEST_F(Live, WhatIsNoRunIsRefused) {
    expect_refusal("waitscope status missing", 1, "missing");
    expect_refusal("mkdir -p empty/traces.recording; waitscope status empty", 1,
                   "nothing was recorded");
}

TEST_F(Live, TheHeartbeatIsOneThreadThatHarmsNobody) {
    const std::string recorded = "waitscope record --timeout 1m --force -o out ";
    EXPECT_EQ(sh(recorded + "-- thread_hangs counts").out, "2\n");
    EXPECT_EQ(sh(recorded + "--heartbeat off -- thread_hangs counts").out, "1\n");
    EXPECT_EQ(sh(recorded + "-- thread_hangs leaves").status, 0);
    EXPECT_EQ(sh(recorded + "--mmap off -- thread_hangs descriptors").status, 0);
}

TEST_F(Live, PythonSeesNoThreadOfOursWhenItForks) {
    const std::string python = "$BUILD/../pythons/3.14/bin/python";
    if (!has(python)) {
        GTEST_SKIP() << "Python 3.14 is not installed; ./dev pythons does that";
    }
    EXPECT_EQ(sh("waitscope record -o out -- " + python + " $PROGRAMS/python/hangs.py forks").out,
              "0 warnings\n");
}

}  // namespace
}  // namespace waitscope::test
