#include "archive/device_clock.h"

#include <gtest/gtest.h>

namespace waitscope::test {
namespace {

constexpr uint64_t device_epoch = 1'700'000'000'000'000'000;

TEST(DeviceClock, KeepsDurationsWhereOneOffsetFitsAllBounds) {
    archive::DeviceClock clock(2);
    clock.add_not_before(device_epoch, 5000 - 900);
    clock.add_not_before(device_epoch + 100, 5200);
    clock.add_not_after(device_epoch + 1000, 7000 + 800);
    clock.fit();
    EXPECT_EQ(clock.ticks_at(device_epoch + 300), 5600);
    EXPECT_EQ(clock.ticks_at(device_epoch + 2000), 9000);
}

TEST(DeviceClock, FollowsADriftInEitherDirectionAndNeverStepsBack) {
    for (const double rate : {1 - 1e-4, 1 + 1e-4}) {
        const auto truth = [&](int64_t time) {
            return 1'000'000 + std::llround(static_cast<double>(time) * rate);
        };
        archive::DeviceClock clock(1);
        for (int64_t time = 0; time < 100'000'000'000; time += 10'000'000) {
            clock.add_not_before(device_epoch + time, truth(time) - 2000);
            clock.add_not_after(device_epoch + time + 5'000'000, truth(time + 5'000'000) + 10'000);
        }
        clock.fit();
        for (int64_t time = 0; time < 99'000'000'000; time += 333'333'333) {
            EXPECT_LE(std::abs(clock.ticks_at(device_epoch + time) - truth(time)), 12'000);
            EXPECT_LE(clock.ticks_at(device_epoch + time), clock.ticks_at(device_epoch + time + 1));
        }
    }
}

}  // namespace
}  // namespace waitscope::test
