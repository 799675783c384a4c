#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "otf2/conventions.h"
#include "report/terminal.h"
#include "report/words/finding_words.h"
#include "support/test_trace.h"
#include "trace/placement.h"

namespace waitscope::test {
namespace {

using namespace trace;
using analysis::Finding;
using analysis::FindingKind;
using analysis::Timing;
using testing::HasSubstr;
using testing::Not;

struct Load {
    std::string function;
    std::function<uint64_t(uint32_t rank, uint64_t step)> ticks;
};

// Each of ten steps runs the loads, and ends in a barrier.
void write_steps(TestTrace& t, uint32_t ranks, const std::vector<Load>& loads,
                 uint64_t barrier_ticks = 0) {
    uint64_t start = 0;
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        t[rank].enter(0, "main");
    }
    for (uint64_t step = 0; step < 10; ++step) {
        std::vector<uint64_t> now(ranks, start);
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            for (const Load& load : loads) {
                if (const uint64_t ticks = load.ticks(rank, step); ticks > 0) {
                    t[rank].call(load.function, now[rank], now[rank] + ticks);
                    now[rank] += ticks;
                }
            }
        }
        start = *std::max_element(now.begin(), now.end()) + barrier_ticks;
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            t[rank].barrier(now[rank], start);
        }
    }
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        t[rank].leave(start, "main");
    }
}

Analysed steps_of(uint32_t ranks, const std::vector<Load>& loads, uint64_t barrier_ticks = 0) {
    TestTrace t(ranks);
    write_steps(t, ranks, loads, barrier_ticks);
    return t.analyze();
}

Load heavy_on_rank_0(const std::string& function, uint64_t heavy, uint64_t others) {
    return {function, [=](uint32_t rank, uint64_t /*step*/) { return rank == 0 ? heavy : others; }};
}

report::FindingWords first_words(const Analysed& a) {
    return report::words_for(a.result, a.result.findings.at(0));
}

TEST(Kinds, MoreOfEverythingIsOneImbalance) {
    const Analysed a = steps_of(2, {heavy_on_rank_0("a", 60, 30), heavy_on_rank_0("b", 40, 20),
                                    heavy_on_rank_0("c", 20, 10)});
    ASSERT_EQ(a.result.findings.size(), 1);
    const auto json = nlohmann::json::parse(a.json());
    const auto& finding = json["findings"][0];
    EXPECT_EQ(finding["kind"], "imbalance");
    EXPECT_EQ(finding["seconds"], 600);
    EXPECT_EQ(finding["gain_seconds"], 300);
    EXPECT_EQ(finding["timing"], "every_step");
    EXPECT_EQ(finding["contributions"].size(), 3);
    EXPECT_EQ(finding["contributions"][0]["seconds"], 300);
    EXPECT_EQ(finding["contributions"][0]["callpath"], finding["cause"]["callpath"]);
    EXPECT_EQ(json["steps"]["count"], 10);
    EXPECT_EQ(first_words(a).because, "rank 0 does more of nearly everything: 2.0 times as much");
}

TEST(Kinds, DifferentCausesStayApart) {
    const Load on_rank_2{"b", [](uint32_t rank, uint64_t step) -> uint64_t {
                             return step % 2 == 1 && rank == 2 ? 90 : 10;
                         }};
    const Load on_rank_0{"a", [](uint32_t rank, uint64_t step) -> uint64_t {
                             return step % 2 == 0 && rank == 0 ? 60 : 10;
                         }};
    const Analysed a = steps_of(3, {on_rank_0, on_rank_2});
    ASSERT_EQ(a.result.findings.size(), 2);
    EXPECT_EQ(a.path_name(a.result.findings[0].cause->path), "/main/b");
    EXPECT_EQ(a.path_name(a.result.findings[1].cause->path), "/main/a");
}

TEST(Kinds, AnImbalanceThatMovesIsEvenInSum) {
    const Analysed a = steps_of(2, {{"a", [](uint32_t rank, uint64_t step) -> uint64_t {
                                         return step % 2 == rank ? 50 : 10;
                                     }}});
    EXPECT_EQ(a.result.findings.at(0).kind, FindingKind::MovingImbalance);
    EXPECT_EQ(a.result.findings[0].gain, 200);
    EXPECT_THAT(first_words(a).headline, HasSubstr("for each other"));
}

TEST(Kinds, OneRankAloneIsASerialSection) {
    const Analysed a =
        steps_of(4, {heavy_on_rank_0("solve", 50, 50), heavy_on_rank_0("output", 40, 0)});
    EXPECT_EQ(a.result.findings.at(0).kind, FindingKind::SerialSection);
    EXPECT_EQ(a.result.findings[0].gain, 300);
}

TEST(Kinds, ACureThatLosesIsNotAdvised) {
    const Analysed a =
        steps_of(2, {heavy_on_rank_0("chemistry", 210, 10), heavy_on_rank_0("radiation", 10, 170)});
    const Finding& finding = a.result.findings.at(0);
    EXPECT_EQ(finding.gain, -600);
    EXPECT_FALSE(finding.is_advised);
    EXPECT_EQ(a.path_name(finding.obstacle.value().path), "/main/radiation");
    EXPECT_EQ(finding.obstacle->gain_together, 200);
    EXPECT_THAT(first_words(a).advice, HasSubstr("only together"));
    EXPECT_THAT(first_words(a).gain, HasSubstr("alone loses 600 s"));
}

TEST(Kinds, EqualWorkInTurnIsAPipeline) {
    TestTrace t(4);
    for (uint64_t start = 0; start < 3200; start += 320) {
        for (uint32_t rank = 0; rank < 4; ++rank) {
            const uint64_t turn = start + uint64_t{80} * rank;
            if (rank > 0) {
                t[rank].recv(start, turn, rank - 1);
            }
            t[rank].call("sweep", turn, turn + 80);
            if (rank < 3) {
                t[rank].send(turn + 80, turn + 80, rank + 1);
            }
            t[rank].barrier(turn + 80, start + 320);
        }
    }
    const Analysed a = t.analyze();
    ASSERT_EQ(a.result.findings.size(), 1);
    EXPECT_EQ(a.result.findings[0].kind, FindingKind::Pipeline);
    EXPECT_NEAR(a.result.findings[0].pipeline_depth, 4, 0.01);
    EXPECT_EQ(a.result.findings[0].gain, 2100);
    EXPECT_THAT(report::diagnosis(a.result, false), Not(HasSubstr("less of")));
}

TEST(Kinds, TimeInMpiIsTransferAndNoWork) {
    const Analysed a = steps_of(2, {heavy_on_rank_0("solve", 50, 50)}, 30);
    ASSERT_EQ(a.result.findings.size(), 1);
    EXPECT_EQ(a.result.findings[0].kind, FindingKind::Transfer);
    EXPECT_EQ(a.result.findings[0].seconds, 600);
    EXPECT_EQ(a.result.findings[0].gain, std::nullopt);
    EXPECT_EQ(a.result.efficiency.transfer, 50.0 / 80);
    EXPECT_EQ(a.result.efficiency.serialisation, 1);
}

TEST(Kinds, TimeInMpiIsNoTransferWhereWaitsMayBeHidden) {
    TestTrace t(2);
    t[0].call("work", 0, 90).call("MPI_Allreduce", 90, 100);
    t[1].call("work", 0, 10).call("MPI_Allreduce", 10, 100);
    const Analysed a = t.analyze();
    EXPECT_EQ(a.problems().count("missing_records"), 1);
    EXPECT_TRUE(a.result.findings.empty());
}

TEST(Timing, TellsTheSetUpFromWhatGrows) {
    const Load solve = heavy_on_rank_0("solve", 100, 100);
    const Load plan{"plan", [](uint32_t rank, uint64_t step) -> uint64_t {
                        return rank == 0 && step == 0 ? 500 : 0;
                    }};
    EXPECT_EQ(steps_of(2, {plan, solve}).result.findings.at(0).timing, Timing::SetUp);

    const Load drift{"drift",
                     [](uint32_t rank, uint64_t step) { return 10 + (rank == 0 ? 10 * step : 0); }};
    const Finding growing = steps_of(2, {drift, solve}).result.findings.at(0);
    EXPECT_EQ(growing.timing, Timing::Growing);
    EXPECT_EQ(growing.growth, 4);
}

TEST(Timing, AnAnnotatedRegionIsAStep) {
    TestTrace t(1);
    const RegionRef step =
        t.definitions().add_region({"step", "", 0, RegionRole::Code, Paradigm::User}, "step");
    for (uint64_t start = 50; start < 120; start += 10) {
        t[0].at(start, Enter{step}).at(start + 9, Leave{step});
    }
    const analysis::StepFacts steps = t.analyze().result.steps.value();
    EXPECT_EQ(steps.count, 7);
    EXPECT_EQ(steps.seconds, 63);
}

// Each rank has no core for two thirds of its work.
Analysed starved(const std::string& placement) {
    TestTrace t(3);
    otf2::define_conventions(t.definitions());
    const RegionRef runnable = t.definitions().add_region(
        {pseudo_frame::runnable, "", 0, RegionRole::Artificial, Paradigm::Sampling}, "");
    for (uint32_t rank = 0; rank < 3; ++rank) {
        t.definitions().add_property(LocationRef{rank}, property::placement, placement);
        t[rank]
            .enter(0, "solve")
            .at(0, Enter{runnable})
            .at(60, Leave{runnable})
            .leave(90, "solve")
            .barrier(90, 90);
    }
    return t.analyze();
}

TEST(LostCpu, IsNoComputationAndNamesTheCoresAndTheOption) {
    const Analysed a = starved("openmpi 8 5");
    EXPECT_EQ(a.total("comp"), 90);
    EXPECT_DOUBLE_EQ(a.result.efficiency.overall.parallel, 1.0 / 3);
    EXPECT_EQ(a.result.findings.at(0).kind, FindingKind::CpuContention);
    EXPECT_EQ(a.result.findings[0].gain, 60);
    EXPECT_EQ(first_words(a).because,
              "3 threads of ranks 0-2 may run only on core 5 of n1, which has 8");
    EXPECT_THAT(first_words(a).advice, HasSubstr("--map-by slot:PE=1"));
    EXPECT_THAT(first_words(starved("srun 8 5")).advice, HasSubstr("--cpus-per-task=1"));
}

TEST(LostCpu, TellsTooManyThreadsFromABusyHost) {
    EXPECT_THAT(first_words(starved("- 2 0-1")).because, HasSubstr("share the 2 cores of n1"));
    EXPECT_THAT(first_words(starved("- 8 0-7")).because, HasSubstr("other processes"));
}

TEST(LostCpu, WhileWaitingIsNoLoss) {
    TestTrace t(2);
    otf2::define_conventions(t.definitions());
    t[0].call("work", 0, 100).send(100, 100, 1);
    t[1].call("MPI_Recv", 0, 100, ParameterUnsignedInt{parameter_ref::cpu_wait, 70},
              MpiRecv{0, world, 0, 8});
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("cpu_wait_in_calls"), 70);
    ASSERT_EQ(a.result.findings.size(), 1);
    EXPECT_NE(a.result.findings[0].kind, FindingKind::CpuContention);
}

TEST(Placement, ReadsListsOfCoresAndBoundsWrongOnes) {
    EXPECT_THAT(parse_placement("hydra 64 0-2,8,10-11").cores,
                testing::ElementsAre(0, 1, 2, 8, 10, 11));
    EXPECT_EQ(parse_placement("- 1 0-4000000000,0-4000000000").cores.size(), 65536);
    EXPECT_THAT(parse_placement("nonsense").cores, testing::IsEmpty());
}

}  // namespace
}  // namespace waitscope::test
