#include "profile/algebra.h"

#include <gmock/gmock.h>

namespace waitscope::test {
namespace {

// The mean of two runs at two call paths. Only the first run comes to the second path.
std::vector<double> mean_of_two_runs(profile::Fold fold) {
    const profile::CallPathId common{0};
    const profile::CallPathId rare{1};
    std::vector<profile::Profile> runs(2);
    const profile::Metric empty{"m", "s", none<profile::MetricId>, {}, {}, fold};
    const profile::MetricId metric = runs[0].add_metric(empty);
    runs[1].add_metric(empty);
    runs[0].metrics[metric].own_cells = {{common, {}, 2}, {rare, {}, 8}};
    runs[1].metrics[metric].own_cells = {{common, {}, 4}};

    const profile::Profile mean = profile::mean(runs);
    std::vector<double> values;
    for (const profile::Cell& cell : mean.metrics[metric].own_cells) {
        values.push_back(cell.value);
    }
    return values;
}

TEST(Algebra, ARunThatNeverCameToAPlaceSpentNoTimeThere) {
    EXPECT_THAT(mean_of_two_runs(profile::Fold::Sum), testing::ElementsAre(3, 4));
}

TEST(Algebra, ARunThatNeverCameToAPlaceHasNoShortestOrLongestVisitThere) {
    EXPECT_THAT(mean_of_two_runs(profile::Fold::Least), testing::ElementsAre(3, 8));
    EXPECT_THAT(mean_of_two_runs(profile::Fold::Greatest), testing::ElementsAre(3, 8));
}

}  // namespace
}  // namespace waitscope::test
