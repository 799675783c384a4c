#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/by_location.h"
#include "analysis/tables/points.h"

namespace waitscope::analysis {

// A clock's error as a straight line.
struct Line {
    double offset = 0;  // At the time 0.
    double slope = 0;

    double at(double time) const { return offset + slope * time; }
    bool operator==(const Line&) const = default;
};

// Corrects one location's times, and never reverses two of them: first by a line, then by jumps
// forward. A jump fades so slowly that later intervals shrink by no more than a thousandth.
class TimeMap {
public:
    struct Jump {
        Ticks time;  // After the line.
        Ticks size;
    };

    TimeMap() = default;
    explicit TimeMap(Line line) : line_(line) {}

    bool changes_anything() const { return line_ != Line{} || !jumps_.empty() || clip_.is_set(); }
    Ticks operator()(Ticks time) const { return std::clamp(corrected(time), clip_.from, clip_.to); }
    Ticks corrected(Ticks time) const { return with_jumps(straightened(time)); }

    // All that lies outside is moved to the nearer edge, and so takes no time.
    void clip_to(Clip clip) { clip_ = clip; }
    const Clip& clip() const { return clip_; }

    Ticks straightened(Ticks time) const {
        return time +
               std::llround(std::clamp(line_.at(static_cast<double>(time)), -0x1p60, 0x1p60));
    }

    Ticks with_jumps(Ticks time) const {
        const auto next = std::partition_point(jumps_.begin(), jumps_.end(),
                                               [&](const Jump& jump) { return jump.time <= time; });
        return next == jumps_.begin() ? time : time + rest_of(next[-1], time);
    }

    void add_jumps(Column<Jump> jumps) {
        jumps.append(jumps_);
        store::sort(jumps, [](const Jump& a, const Jump& b) {
            return a.time != b.time ? a.time < b.time : a.size > b.size;
        });
        jumps_.clear();
        for (const Jump& jump : jumps) {
            if (jumps_.empty() || jump.size > rest_of(jumps_.back(), jump.time)) {
                jumps_.push_back({jump.time, std::min(jump.size, Ticks{1} << 60)});
            }
        }
    }

    void drop_jumps() { jumps_.clear(); }

    // Between the two times.
    Ticks largest_shift(Ticks first, Ticks last) const {
        Ticks largest = std::max(std::abs((*this)(first)-first), std::abs((*this)(last)-last));
        for (const Jump& jump : jumps_) {
            largest = std::max(largest, std::abs(straightened(jump.time) - jump.time + jump.size));
        }
        return largest;
    }

private:
    static Ticks rest_of(const Jump& jump, Ticks time) {
        return std::max<Ticks>(0, jump.size - (time - jump.time) / 1024);
    }

    Line line_;
    Clip clip_;
    std::vector<Jump> jumps_;
};

using TimeMaps = ByLocation<TimeMap>;

}  // namespace waitscope::analysis
