#include "archive/parallel.h"

#include <gmock/gmock.h>

#include <chrono>
#include <thread>

#include "base/error.h"

namespace waitscope::test {
namespace {

void succeed(size_t /*index*/) {}

// Indices from 3 on fail, but 3 takes so long that other threads fail before it.
void fail_from_index_3(size_t index) {
    if (index == 3) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    if (index >= 3) {
        throw Error(std::to_string(index));
    }
}

TEST(ParallelLoops, ThrowWhatASerialLoopWould) {
    constexpr size_t count = 100;
    const std::function<void()> loops[] = {
        [] { archive::for_each_index(count, fail_from_index_3); },
        [] { archive::run_pipeline(count, fail_from_index_3, succeed, succeed); },
        [] { archive::run_pipeline(count, succeed, fail_from_index_3, succeed); },
        [] { archive::run_pipeline(count, succeed, succeed, fail_from_index_3); }};
    for (const std::function<void()>& loop : loops) {
        EXPECT_THAT([&] { archive::run_on_threads(4, loop); },
                    testing::ThrowsMessage<Error>(testing::StrEq("3")));
    }
}

TEST(ParallelLoops, APipelineMergesInOrderAndStopsAtAFailure) {
    std::vector<size_t> merged;
    const auto merge = [&](size_t index) { merged.push_back(index); };
    const auto loop = [&] { archive::run_pipeline(100, fail_from_index_3, merge, succeed); };
    EXPECT_THROW(archive::run_on_threads(4, loop), Error);
    EXPECT_THAT(merged, testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace waitscope::test
