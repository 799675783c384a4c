#include <gmock/gmock.h>

#include "analysis/random_program.h"
#include "profile/metric_table.h"

namespace waitscope::test {
namespace {

using namespace trace;

constexpr uint64_t nanoseconds = 1'000'000'000;
const analysis::Options uncorrected{analysis::Patterns::All, analysis::ClockCorrection::Off};

Analysed simulate(uint64_t seed, Hosts hosts, const ClockError& clock,
                  const analysis::Options& options = {}) {
    TestTrace t(4, 1, hosts, nanoseconds);
    write_random_program(t, 4, seed, 400, clock);
    return t.analyze(options);
}

void expect_within_2_percent(const Analysed& corrected, const Analysed& truth) {
    for (const profile::MetricSpec& metric : profile::table::metrics) {
        const std::string name(metric.name);
        for (uint32_t rank = 0; rank < truth.result.run.ranks && metric.is_wait(); ++rank) {
            EXPECT_NEAR(corrected.value(name, rank), truth.value(name, rank),
                        0.02 * truth.value(name, rank) + 2e-5)
                << name << " on " << rank;
        }
    }
    EXPECT_EQ(corrected.result.clocks.remaining, 0);
}

class Skew : public testing::TestWithParam<uint32_t> {};

TEST_P(Skew, OfFiveMillisecondsWithDriftIsCorrected) {
    const ClockError clock = [](uint32_t rank, uint64_t time) {
        const uint64_t error = rank == GetParam() % 4 ? 5'000'000 + time / 1000 : 0;
        return GetParam() % 2 == 0 ? time + error : time - error;
    };
    const Analysed truth = simulate(GetParam(), Hosts::One, {});
    EXPECT_GT(
        std::abs(simulate(GetParam(), Hosts::One, clock, uncorrected).waiting() - truth.waiting()),
        0.01 * truth.waiting());
    for (const Hosts hosts : {Hosts::One, Hosts::OnePerRank}) {
        const Analysed corrected = simulate(GetParam(), hosts, clock);
        expect_within_2_percent(corrected, truth);
        EXPECT_GT(corrected.problems()["clock_violation"], 0);
        EXPECT_NEAR(corrected.result.clocks.largest_shift, 0.0055, 0.0005);
        EXPECT_LT(corrected.result.clocks.uncertainty.value(), 2e-5);
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Skew, testing::Range(1U, 5U));

TEST(Clocks, ThatWanderLeaveNoViolation) {
    const Analysed a = simulate(1, Hosts::OnePerRank, [](uint32_t rank, uint64_t time) {
        return time + static_cast<uint64_t>(rank * 20'000 *
                                            (1 + std::sin(static_cast<double>(time) / 3e7)));
    });
    EXPECT_GT(a.result.clocks.violations, 0);
    EXPECT_EQ(a.result.clocks.remaining, 0);
    // Late receivers are left out: a send that seems to end too early looks like an eager one.
    const Analysed truth = simulate(1, Hosts::One, {});
    for (const char* metric : {"mpi_latesender", "mpi_wait_nxn", "mpi_barrier_wait",
                               "mpi_polling_wait", "mpi_probe_wait"}) {
        EXPECT_NEAR(a.total(metric), truth.total(metric), 0.02 * truth.total(metric)) << metric;
    }
}

// Rank 1 waits 20 ms for each message, and its clock is 5 ms ahead: no receive precedes its send.
Analysed one_way_traffic(Hosts hosts) {
    constexpr uint64_t ms = 1'000'000;
    TestTrace t(2, 1, hosts, nanoseconds);
    for (uint64_t time = 0; time < 300 * ms; time += 30 * ms) {
        t[0].send(time + 20 * ms, time + 20 * ms + 500, 1);
        t[1].recv(time + 5 * ms, time + 25 * ms + 2000, 0);
    }
    return t.analyze();
}

TEST(Clocks, AreEstimatedBetweenHostsWithoutAnyViolationButNotWithinOne) {
    EXPECT_NEAR(one_way_traffic(Hosts::OnePerRank).total("mpi_latesender"), 0.2, 1e-4);
    const Analysed one_host = one_way_traffic(Hosts::One);
    EXPECT_DOUBLE_EQ(one_host.total("mpi_latesender"), 0.15);
    EXPECT_FALSE(one_host.result.clocks.was_estimated);
}

TEST(Clocks, WithTheirOwnOffsetsAreLeftAlone) {
    TestTrace t(2, 1, Hosts::OnePerRank, nanoseconds);
    t[0].send(20'000'000, 20'000'500, 1);
    t[1].recv(5'000'000, 25'000'000, 0);
    codec::Translation measured;
    measured.clock_offsets = {{0, 0}, {nanoseconds, 0}};
    t.definitions().write_translation(LocationRef{1}, measured);
    EXPECT_EQ(t.analyze().json(), t.analyze(uncorrected).json());
}

}  // namespace

}  // namespace waitscope::test
