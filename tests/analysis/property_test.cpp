#include <gmock/gmock.h>

#include "analysis/random_program.h"
#include "profile/metric_table.h"

namespace waitscope::test {
namespace {

using namespace trace;

constexpr double rounding = 1e-9;

// A wait's parent is the time of its call, so this also says that no wait outlasts its call.
void expect_no_part_above_its_whole(const profile::Profile& profile) {
    for (const profile::MetricId parent : profile.metrics.ids()) {
        // Scalasca's formulas for these two parts are estimates of their own, not shares.
        if (profile.metrics[parent].name == "critical_imbalance_impact") {
            continue;
        }
        std::map<std::pair<LocationId, profile::CallPathId>, double> left;
        for (const profile::Cell& cell : profile.cells(parent)) {
            left[{cell.location, cell.path}] = cell.value;
        }
        for (const profile::MetricId child : profile.metrics.ids()) {
            for (const profile::Cell& cell : profile.metrics[child].parent == parent
                                                 ? profile.cells(child)
                                                 : std::vector<profile::Cell>()) {
                ASSERT_GE(cell.value, 0) << profile.metrics[child].name;
                ASSERT_GE((left[{cell.location, cell.path}] -= cell.value), -rounding)
                    << profile.metrics[child].name;
            }
        }
    }
}

void expect_properties(const Path& trace, const analysis::Options& options) {
    analysis::Options one = options;
    analysis::Options seven = options;
    one.threads = 1;
    seven.threads = 7;
    const Analysed a = analyze(trace, one);
    EXPECT_EQ(a.json(), analyze(trace, seven).json());
    expect_no_part_above_its_whole(a.result.profile);
    EXPECT_GT(a.total("delay"), 0);
    EXPECT_LE(a.total("delay") - a.total("delay_ompidle_aggregate"), a.waiting() + rounding);
}

class RandomProgram : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomProgram, HasTheProperties) {
    const uint32_t ranks = 2 + GetParam() % 7;
    TestTrace t(ranks, 1, Hosts::One, 1'000'000'000);
    write_random_program(t, ranks, GetParam(), 300);
    expect_properties(t.close().anchor, {});
    expect_properties(t.close().anchor, as_scalasca);

    const Analysed all = t.analyze();
    const Analysed classic = t.analyze(as_scalasca);
    EXPECT_TRUE(all.problems().empty());
    EXPECT_LE(all.total("critical_path"), all.result.run.seconds + rounding);
    for (const profile::MetricSpec& metric : profile::table::metrics) {
        if (metric.relation == profile::Relation::Wait) {
            EXPECT_EQ(all.total(std::string(metric.name)), classic.total(std::string(metric.name)));
        }
    }
}

TEST_P(RandomProgram, HasThemOnWrongClocksToo) {
    TestTrace t(4, 1, Hosts::One, 1'000'000'000);
    write_random_program(t, 4, GetParam(), 200, [](uint32_t rank, uint64_t time) {
        return time + uint64_t{rank} * 700'000;
    });
    expect_properties(t.close().anchor, {});
    expect_properties(t.close().anchor, {analysis::Patterns::All, analysis::ClockCorrection::Off});
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomProgram, testing::Range(1U, 9U));

TEST(RealProgram, HasTheProperties) {
    expect_properties(SOURCE_DIR "/tests/samples/score-p/hybrid", {});
}

}  // namespace

}  // namespace waitscope::test
