#pragma once

#include <algorithm>
#include <vector>

#include "analysis/tables/calls.h"

namespace waitscope::analysis {

// A sum for each call path, of which few are in use at a time. Emptying it costs only those, unless
// there are so few paths that it is quicker to go through them all than to keep track.
template <class Number>
class PathSums {
public:
    explicit PathSums(size_t paths) : sums_(paths), touched_(paths + 1), tracks_(paths > 64) {}

    // `amount` must be positive.
    [[gnu::always_inline]] void add(CallPathId path, Number amount) {
        Number& sum = sums_[path];
        if (tracks_) {
            touched_[count_] = path;
            count_ += sum == 0 ? 1 : 0;
        }
        sum += amount;
    }

    // Adds a location's time in an interval.
    [[gnu::always_inline]] void add_interval(const CallTable& calls, CallInterval interval) {
        const CallPathId* const paths = calls.global_paths.data();
        if (tracks_) {
            calls.for_each_time(interval,
                                [&](LocalPathId path, Ticks time) { add(paths[raw(path)], time); });
        } else {
            calls.for_each_time(interval,
                                [sums = sums_.data(), paths](LocalPathId path, Ticks time) {
                                    sums[raw(paths[raw(path)])] += time;
                                });
        }
    }

    // Takes up to `amount` away. No `add` may follow before the next `drain`.
    void reduce(CallPathId path, Number amount) { sums_[path] -= std::min(amount, sums_[path]); }

    // Takes all of `other` away, and empties that.
    void reduce_by(PathSums& other) {
        if (tracks_) {
            other.drain([&](CallPathId path, Number amount) { reduce(path, amount); });
            return;
        }
        Number* const sums = sums_.data();
        Number* const amounts = other.sums_.data();
        for (size_t path = 0, paths = sums_.size(); path < paths; ++path) {
            sums[path] = std::max<Number>(0, sums[path] - std::exchange(amounts[path], 0));
        }
    }

    // Calls visit(path, sum) for the sums that are left, and empties them.
    template <class Visit>
    void drain(Visit&& visit) {
        const size_t count = tracks_ ? count_ : sums_.size();
        for (size_t index = 0; index < count; ++index) {
            const CallPathId path = tracks_ ? touched_[index] : id_at<CallPathId>(index);
            const Number sum = std::exchange(sums_[path], 0);
            if (sum > 0) {
                visit(path, sum);
            }
        }
        count_ = 0;
    }

private:
    IdVector<CallPathId, Number> sums_;
    std::vector<CallPathId> touched_;
    uint32_t count_ = 0;
    bool tracks_;
};

}  // namespace waitscope::analysis
