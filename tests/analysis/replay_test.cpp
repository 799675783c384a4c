#include <gmock/gmock.h>

#include "analysis/analyze.h"
#include "analysis/random_program.h"
#include "analysis/replay/what_if.h"
#include "exchange/in_process.h"
#include "otf2/conventions.h"

namespace waitscope::test {
namespace {

using namespace trace;
using analysis::WhatIf;

// The replayed run time, which must be the same on one partition and on three.
double replayed(const Path& trace, const WhatIf& what_if) {
    const otf2::ArchiveReader archive(trace);
    std::vector<double> times;
    for (const uint32_t partitions : {1, 3}) {
        exchange::run_in_process(partitions, [&](exchange::Exchange& exchange) {
            const analysis::Analysis analysis(archive, {.makes_findings = false}, &exchange);
            const analysis::Result& result = analysis.result();
            const analysis::Answer answer = analysis::predict(
                analysis.partition(), analysis.tables().states, result.profile, what_if);
            if (exchange.self() == 0) {
                times.push_back(result.run.seconds + answer.change);
            }
        });
    }
    EXPECT_EQ(times.front(), times.back());
    return times.front();
}

double scaled(TestTrace& t, const std::string& function, double factor) {
    return replayed(t.close().anchor, {.scaled = {{function, factor}}});
}

double balanced(TestTrace& t, const std::string& function) {
    return replayed(t.close().anchor, {.balanced = {function}});
}

// The send is over after the receive was posted, so only its size or its mode tells its protocol.
double with_a_slower_receiver(const std::string& send, uint64_t bytes) {
    TestTrace t(2, 1, Hosts::One, 1'000'000);
    t[0].call("before", 0, 20)
        .call(send, 20, 22, MpiSend{1, world, 0, bytes})
        .call("after", 22, 122);
    t[1].call("prepare", 0, 10).recv(10, 22, 0);
    return 1e6 * scaled(t, "prepare", 5);
}

TEST(Replay, OnlyARendezvousSendWaitsForALaterReceive) {
    EXPECT_DOUBLE_EQ(with_a_slower_receiver("MPI_Send", 8), 122);
    EXPECT_DOUBLE_EQ(with_a_slower_receiver("MPI_Send", 1'000'000), 152);
    EXPECT_DOUBLE_EQ(with_a_slower_receiver("MPI_Ssend", 8), 152);
    EXPECT_DOUBLE_EQ(with_a_slower_receiver("MPI_Bsend", 1'000'000), 122);
}

TEST(Replay, LearnsFromTheTraceThatLargeMessagesAreEager) {
    TestTrace t(2, 1, Hosts::One, 1'000'000);
    t[0].send(0, 1, 1, 0, 60'000)
        .call("before", 1, 20)
        .send(20, 22, 1, 0, 60'000)
        .call("after", 22, 122);
    t[1].recv(2, 3, 0).call("prepare", 3, 13).recv(13, 22, 0);
    EXPECT_DOUBLE_EQ(1e6 * scaled(t, "prepare", 5), 122);
}

TEST(Replay, GainsOnlyUpToTheSlackOfOthers) {
    TestTrace t(3);
    t[0].call("slow", 0, 100).barrier(100, 101);
    t[1].call("other", 0, 80).barrier(80, 101);
    t[2].call("short", 0, 10).barrier(10, 101);
    EXPECT_EQ(scaled(t, "slow", 0.1), 81);
    EXPECT_EQ(scaled(t, "short", 9), 101);
    EXPECT_EQ(scaled(t, "short", 20), 201);
}

TEST(Replay, BalancesEachStepByItself) {
    TestTrace t(2);
    t[0].call("work", 0, 30).barrier(30, 30).call("work", 30, 40).barrier(40, 60);
    t[1].call("work", 0, 10).barrier(10, 30).call("work", 30, 60).barrier(60, 60);
    EXPECT_EQ(balanced(t, "work"), 40);
}

TEST(Replay, ChangesOnlyTheChosenRanks) {
    TestTrace t(3);
    t[0].call("work", 0, 90).barrier(90, 90);
    t[1].call("work", 0, 30).barrier(30, 90);
    t[2].call("work", 0, 0).barrier(0, 90);
    EXPECT_EQ(balanced(t, "work"), 40);
    EXPECT_EQ(
        replayed(t.close().anchor, {.balanced = {"work"}, .is_rank_chosen = {true, true, false}}),
        60);
    EXPECT_EQ(replayed(t.close().anchor,
                       {.scaled = {{"work", 4}}, .is_rank_chosen = {false, true, false}}),
              120);
}

TEST(Replay, AFunctionIncludesItsCalleesButNotItsTimeInMpi) {
    TestTrace t(2);
    for (uint32_t rank = 0; rank < 2; ++rank) {
        t[rank].enter(0, "step").call("inner", 10, 40).barrier(40, 60).leave(60, "step");
    }
    EXPECT_EQ(scaled(t, "step", 0.5), 40);
    EXPECT_EQ(scaled(t, "MPI_Barrier", 0.5), 50);
    EXPECT_EQ(replayed(t.close().anchor, {.has_ideal_network = true}), 40);
}

TEST(Replay, ALoopOfTestsShrinksWithItsWait) {
    TestTrace t(2);
    t[0].call("work", 0, 100).send(100, 100, 1);
    t[1].irecv(0, 1);
    for (uint64_t time = 0; time < 100; time += 10) {
        t[1].call("MPI_Test", time, time + 10);
    }
    t[1].call("MPI_Test", 100, 101, arrival(0, 1)).call("after", 101, 111);
    EXPECT_EQ(scaled(t, "work", 0.25), 36);
}

TEST(Replay, WorkersFollowTheirMasterAndShareAParallelRegion) {
    TestTrace t(1, 2);
    const CommRef team = t.team({0, 1});
    const auto region = [&](Lane& lane, uint64_t until) -> Lane& {
        return lane.at(20, ThreadTeamBegin{team})
            .enter(20, "!$omp parallel")
            .call("loop", 20, until)
            .call("!$omp implicit barrier", until, 70)
            .leave(70, "!$omp parallel")
            .at(70, ThreadTeamEnd{team});
    };
    t[0].enter(0, "main").call("serial", 0, 20).at(20, ThreadFork{Paradigm::OpenMp, 2});
    region(t[0], 30).at(70, ThreadJoin{Paradigm::OpenMp}).leave(70, "main");
    region(t.thread(0, 1), 70);
    EXPECT_EQ(scaled(t, "serial", 0.5), 60);
    EXPECT_EQ(balanced(t, "loop"), 50);
    EXPECT_EQ(balanced(t, "main"), 50);
}

TEST(Replay, AHostWaitsForAKernelThatHasBecomeLonger) {
    TestTrace t(1);
    otf2::define_conventions(t.definitions());
    Lane& gpu = t.stream(0, 0);
    const auto tagged = [&](Lane& lane, const std::string& name, uint64_t from, uint64_t to,
                            uint64_t id) {
        const Attribute tags[] = {otf2::number_attribute(attribute_ref::stack_id, id)};
        lane.at(from, Enter{t.region(name)}, tags).leave(to, name);
    };
    t[0].enter(0, "main").call("prepare", 0, 10);
    tagged(t[0], "cudaLaunchKernel", 10, 11, 1);
    tagged(gpu, "kernel", 12, 32, 1);
    t[0].call("overlap", 11, 50);
    tagged(t[0], "cudaDeviceSynchronize", 50, 51, 2);
    t[0].call("after", 51, 60).leave(60, "main");
    EXPECT_EQ(scaled(t, "kernel", 1.5), 60);
    EXPECT_EQ(scaled(t, "kernel", 4), 102);
    EXPECT_EQ(replayed(t.close().anchor, {.scaled = {{"kernel", 4}, {"prepare", 0}}}), 92);
}

class RandomReplay : public testing::TestWithParam<uint32_t> {};

// The simulation that writes the traces shares no code with the replay.
TEST_P(RandomReplay, AgreesWithASimulationOfTheChangedProgram) {
    const uint32_t ranks = 2 + GetParam() % 5;
    TestTrace quick(ranks, 1, Hosts::One, 1'000'000'000);
    TestTrace slow(ranks, 1, Hosts::One, 1'000'000'000);
    write_random_program(quick, ranks, GetParam(), 200, uint64_t{1});
    write_random_program(slow, ranks, GetParam(), 200, uint64_t{3});
    const auto with_odd_ranks_at = [&](double factor) {
        WhatIf what_if;
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            what_if.is_rank_chosen.push_back(rank % 2 == 1);
        }
        for (int function = 0; function < 80; ++function) {
            what_if.scaled.push_back({"work " + std::to_string(function), factor});
        }
        return what_if;
    };
    const double quick_time = quick.analyze().result.run.seconds;
    const double slow_time = slow.analyze().result.run.seconds;
    ASSERT_GT(slow_time, 1.5 * quick_time);
    EXPECT_NEAR(replayed(quick.close().anchor, with_odd_ranks_at(3)), slow_time, 2e-4 * slow_time);
    EXPECT_NEAR(replayed(slow.close().anchor, with_odd_ranks_at(1.0 / 3)), quick_time,
                2e-4 * slow_time);
    EXPECT_EQ(replayed(quick.close().anchor, {}), quick_time);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomReplay, testing::Range(1U, 9U));

}  // namespace
}  // namespace waitscope::test
