#include "profile/alignment.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace waitscope::test {
namespace {

using Loops = std::vector<std::pair<std::string, int>>;  // Each with its function and line.

// Each loop has its line for its visits.
profile::Profile profile_of_loops(const Loops& loops) {
    profile::Profile made;
    made.locations.add({0, 0, trace::LocationKind::Thread, "thread", "host"});
    std::map<std::string, profile::CallPathId> functions;
    for (const auto& [function, line] : loops) {
        if (!functions.contains(function)) {
            functions[function] = made.paths.add(
                {none<profile::CallPathId>, made.regions.add({function, "a.c", 0, {}, {}})});
        }
        const profile::CallPathId path = made.paths.add(
            {functions[function],
             made.regions.add({fmt::format("loop @a.c:{}", line), "a.c", 0, {}, {}})});
        made.metrics[*made.find_metric("visits")].own_cells.push_back(
            {path, trace::LocationId{}, static_cast<double>(line)});
    }
    return made;
}

// The line after for each line before, or 0.
std::map<double, double> moved_lines(const Loops& before, const Loops& after) {
    std::vector<profile::Profile> both{profile_of_loops(before), profile_of_loops(after)};
    profile::align_profiles(both);
    const profile::MetricId visits = *both[0].find_metric("visits");
    std::map<profile::CallPathId, double> later;
    for (const profile::Cell& cell : both[1].cells(visits)) {
        later[cell.path] = cell.value;
    }
    std::map<double, double> lines;
    for (const profile::Cell& cell : both[0].cells(visits)) {
        lines[cell.value] = later[cell.path];
    }
    return lines;
}

TEST(Alignment, ALoopInANewFunctionTakesNoOthersPlace) {
    EXPECT_EQ(moved_lines({{"solve", 5}}, {{"added", 5}, {"solve", 9}}),
              (std::map<double, double>{{5, 9}}));
}

TEST(Alignment, LoopsOfOneFunctionMoveInBlocks) {
    const Loops three{{"f", 10}, {"f", 20}, {"f", 30}};
    const Loops four{{"f", 10}, {"f", 15}, {"f", 24}, {"f", 34}};
    EXPECT_EQ(moved_lines(three, four), (std::map<double, double>{{10, 10}, {20, 24}, {30, 34}}));
    EXPECT_EQ(moved_lines(four, three),
              (std::map<double, double>{{10, 10}, {15, 0}, {24, 20}, {34, 30}}));
    EXPECT_EQ(moved_lines(three, {{"f", 20}}),
              (std::map<double, double>{{10, 0}, {20, 20}, {30, 0}}));
}

}  // namespace
}  // namespace waitscope::test
