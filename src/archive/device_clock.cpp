#include "archive/device_clock.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace waitscope::archive {

int64_t DeviceClock::scaled(uint64_t device_time) const {
    const long double ticks = static_cast<int64_t>(device_time - origin_) * rate_;
    return std::llround(std::clamp(ticks, -0x1p60L, 0x1p60L));
}

void DeviceClock::add(uint64_t device_time, uint64_t ticks, bool is_upper) {
    origin_ = bounds_.empty() ? device_time : origin_;
    bounds_.push_back({device_time, static_cast<int64_t>(ticks - scaled(device_time)), is_upper});
}

void DeviceClock::add_knot(uint64_t time, int64_t offset) {
    const auto ticks = static_cast<int64_t>(static_cast<uint64_t>(offset) + scaled(time));
    knots_.push_back({time, knots_.empty() ? ticks : std::max(ticks, knots_.back().ticks)});
}

// A command is queued just after its call begins, so the highest lower bound is nearly the truth.
void DeviceClock::fit() {
    std::stable_sort(bounds_.begin(), bounds_.end(),
                     [](const Bound& a, const Bound& b) { return a.time < b.time; });
    for (auto first = bounds_.begin(), next = first; first != bounds_.end(); first = next) {
        int64_t lowest = INT64_MIN;
        int64_t highest = INT64_MAX;
        for (; next != bounds_.end() &&
               (next->is_upper ? next->offset >= lowest : next->offset <= highest);
             ++next) {
            lowest = next->is_upper ? lowest : std::max(lowest, next->offset);
            highest = next->is_upper ? std::min(highest, next->offset) : highest;
        }
        const int64_t offset = lowest != INT64_MIN ? lowest : highest;
        add_knot(first->time, offset);
        add_knot(next[-1].time, offset);
    }
    bounds_ = std::vector<Bound>();
}

int64_t DeviceClock::ticks_at(uint64_t device_time) const {
    if (knots_.empty()) {
        return scaled(device_time);
    }
    const auto after = std::partition_point(
        knots_.begin(), knots_.end(), [&](const Knot& knot) { return knot.time <= device_time; });
    if (after == knots_.begin() || after == knots_.end()) {
        const Knot& nearest = after == knots_.begin() ? *after : knots_.back();
        return nearest.ticks + scaled(device_time) - scaled(nearest.time);
    }
    const Knot& before = after[-1];
    const auto share =
        static_cast<long double>(device_time - before.time) / (after->time - before.time);
    return before.ticks + std::llround(share * (after->ticks - before.ticks));
}

}  // namespace waitscope::archive
