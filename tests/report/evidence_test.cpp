// What the page draws of findings, steps and traffic. web/tests look at the page itself.

#include <gmock/gmock.h>

#include "analysis/random_program.h"
#include "exchange/in_process.h"
#include "formats/exported.h"
#include "report/html/html.h"
#include "report/html/traffic.h"
#include "report/timeline/links.h"

namespace waitscope::test {
namespace {

double seconds_in(const std::vector<profile::Cell>& cells) {
    double sum = 0;
    for (const profile::Cell& cell : cells) {
        sum += cell.value;
    }
    return sum;
}

void expect_breakdown_to_add_up(const analysis::Finding& finding) {
    const analysis::Breakdown& breakdown = finding.breakdown.value();
    double lost = seconds_in(breakdown.further_waits) + seconds_in(breakdown.passed_on) +
                  seconds_in(breakdown.own_losses);
    for (const auto& [pattern, cells] : breakdown.waits) {
        lost += seconds_in(cells);
    }
    EXPECT_NEAR(lost / finding.seconds, 1, 0.002);
    ASSERT_EQ(breakdown.causes.size(), finding.contributions.size());
    for (size_t index = 0; index < breakdown.causes.size(); ++index) {
        EXPECT_NEAR(seconds_in(breakdown.causes[index]), finding.contributions[index].seconds,
                    1e-9);
    }
}

void expect_breakdowns_to_add_up(const Path& trace) {
    const Staged staged(trace);
    ASSERT_FALSE(staged.result.findings.empty());
    for (const analysis::Finding* finding : staged.result.findings_with_shutdown()) {
        expect_breakdown_to_add_up(*finding);
    }
}

TEST(Breakdown, AddsUpToItsFindingInRealRuns) {
    expect_breakdowns_to_add_up(SOURCE_DIR "/tests/samples/waitscope/archive-1");
    expect_breakdowns_to_add_up(SOURCE_DIR "/tests/samples/score-p/hybrid");
}

TEST(Breakdown, AddsUpToItsFindingInRandomPrograms) {
    for (uint32_t seed = 0; seed < 6; ++seed) {
        TestTrace t(4, 1, Hosts::One, 1'000'000'000);
        write_random_program(t, 4, seed, 400);
        expect_breakdowns_to_add_up(t.close().anchor);
    }
}

// In each step, one of the two ranks works for 30 ns and the other for 10 ns. They take turns.
const Path& write_moving_imbalance(TestTrace& t, uint64_t steps) {
    for (uint32_t rank = 0; rank < 2; ++rank) {
        for (uint64_t step = 0; step < steps; ++step) {
            const uint64_t done = 31 * step + (step % 2 == rank ? 30 : 10);
            t[rank].call("work", 31 * step, done).barrier(done, 31 * (step + 1));
        }
    }
    return t.close().anchor;
}

TEST(StepTimes, KeepAMovingImbalanceWhenStepsAreGrouped) {
    TestTrace t(2, 1, Hosts::One, 1'000'000'000);
    const Staged staged(write_moving_imbalance(t, 20'000));
    const std::vector<report::StepGroup> groups = report::measure_steps(staged.scene);
    ASSERT_EQ(groups.size(), 200);
    for (const report::StepGroup& group : groups) {
        EXPECT_EQ(
            std::tuple(group.steps, group.start, group.length, group.waiting, group.imbalance),
            std::tuple(100, 31 * group.first_step, 3100, 1000, 1000));
        EXPECT_EQ(std::pair(group.causes.at(0).most, group.causes.at(0).all),
                  std::pair(3000L, 4000L));
    }
}

std::string page_of(const Path& trace, uint32_t partitions) {
    const otf2::ArchiveReader archive(trace);
    std::string page;
    exchange::run_in_process(partitions, [&](exchange::Exchange& exchange) {
        const analysis::Analysis analysis(archive, {.keeps_timeline = true}, &exchange);
        const report::TraceParts parts = report::digest_trace(analysis);
        if (exchange.self() == 0) {
            report::write_html({"", analysis.result(), &parts},
                               [&](std::string_view text) { page += text; });
        }
    });
    return page;
}

TEST(Page, IsTheSameOnAnyNumberOfPartitions) {
    TestTrace steps(2, 1, Hosts::One, 1'000'000'000);
    TestTrace random(5, 1, Hosts::One, 1'000'000'000);
    write_random_program(random, 5, 1, 200);
    for (const Path& trace : {write_moving_imbalance(steps, 9000), random.close().anchor,
                              Path(SOURCE_DIR "/tests/samples/score-p/hybrid")}) {
        EXPECT_TRUE(page_of(trace, 1) == page_of(trace, 3)) << trace;
    }
}

using PairBytes = std::map<std::pair<uint32_t, uint32_t>, uint64_t>;

PairBytes bytes_of(const report::Traffic& traffic) {
    PairBytes bytes;
    for (const report::RankPair& pair : traffic.pairs) {
        bytes[{raw(pair.from), raw(pair.to)}] = pair.flow.bytes;
    }
    return bytes;
}

TEST(Traffic, HasCollectivesFromAndToTheirRoots) {
    using namespace trace;
    TestTrace t(3);
    const CommRef reversed = t.comm({2, 1});
    const CommRef bridge = t.inter_comm({0}, {1, 2});
    t[0].collective("MPI_Bcast", 0, 1, {CollectiveOp::Bcast, bridge, root_is_self, 200, 0});
    for (const uint32_t rank : {1, 2}) {
        t[rank].collective("MPI_Bcast", 0, 1, {CollectiveOp::Bcast, bridge, 0, 0, 100});
        t[rank].collective(
            "MPI_Gatherv", 1, 2,
            {CollectiveOp::Gatherv, reversed, 0, uint64_t{10} * rank, rank == 2 ? 30U : 0U});
        t[rank].collective("MPI_Allreduce", 2, 3,
                           {CollectiveOp::Allreduce, reversed, no_root, 7, 7});
    }
    const Staged staged(t.close().anchor);
    const report::Traffic traffic = report::measure_traffic(staged.scene);
    EXPECT_EQ(bytes_of(traffic), (PairBytes{{{0, 1}, 100}, {{0, 2}, 100}, {{1, 2}, 10}}));
    EXPECT_EQ(traffic.bytes_without_root, 14);
}

TEST(Traffic, KeepsWaitsWithinARankApart) {
    const Staged staged(SOURCE_DIR "/tests/samples/score-p/hybrid");
    const report::Traffic traffic = report::measure_traffic(staged.scene);
    const profile::Profile& profile = staged.result.profile;
    double between_ranks = 0;
    for (const report::RankPair& pair : traffic.pairs) {
        EXPECT_TRUE(pair.from != pair.to || pair.flow.waited == 0);
        between_ranks += static_cast<double>(pair.flow.waited) / 1e9;
    }
    double in_mpi = 0;
    for (const profile::Metric& metric : profile.metrics) {
        const bool is_outermost = metric.is_wait() && !profile.metrics[metric.parent].is_wait();
        in_mpi += is_outermost && metric.name.starts_with("mpi") ? seconds_in(metric.own_cells) : 0;
    }
    EXPECT_NEAR(between_ranks, in_mpi, 1e-6);
    EXPECT_GT(traffic.waited_within_ranks, 0);
}

TEST(Links, AreFoundFromEitherEnd) {
    TestTrace t(2, 2);
    const Staged staged(write_awkward_trace(t));
    const report::Nanoseconds end = staged.scene.length();
    const auto key = [](const report::Link& link) {
        return std::tuple(link.from, link.sent, link.to, link.received, link.bytes, link.tag);
    };
    size_t launches = 0;
    for (const trace::LocationId location : staged.scene.partition().locations()) {
        for (const report::Link& link :
             report::links_in(staged.scene, location, 0, end, 1000).shown) {
            const auto same = testing::Contains(testing::ResultOf(key, key(link)));
            EXPECT_THAT(
                report::links_with_an_end_in(staged.scene, link.from, link.sent, link.sent, 9),
                same);
            EXPECT_THAT(report::links_with_an_end_in(staged.scene, link.to, link.received,
                                                     link.received, 9),
                        same);
            launches += link.is_launch ? 1 : 0;
        }
    }
    EXPECT_EQ(launches, 2);
}

}  // namespace
}  // namespace waitscope::test
