#pragma once

#include <vector>

#include "analysis/vocabulary.h"

namespace waitscope::analysis {

// A sum for each call path, of which few are in use at a time. Emptying it costs only those.
template <class Number>
class PathSums {
public:
    explicit PathSums(size_t paths) : sums_(paths), touched_(paths + 1) {}

    // `amount` must be positive.
    [[gnu::always_inline]] void add(CallPathId path, Number amount) {
        Number& sum = sums_[path];
        touched_[count_] = path;
        count_ += sum == 0 ? 1 : 0;
        sum += amount;
    }

    Number operator[](CallPathId path) const { return sums_[path]; }

    // Takes up to `amount` away, and returns how much there was to take. No `add` may follow
    // before the next `drain`.
    Number reduce(CallPathId path, Number amount) {
        const Number taken = std::min(amount, sums_[path]);
        sums_[path] -= taken;
        return taken;
    }

    // Calls visit(path, sum) for the sums that are left, and empties them.
    template <class Visit>
    void drain(Visit&& visit) {
        for (size_t index = 0; index < count_; ++index) {
            const Number sum = std::exchange(sums_[touched_[index]], 0);
            if (sum > 0) {
                visit(touched_[index], sum);
            }
        }
        count_ = 0;
    }

private:
    IdVector<CallPathId, Number> sums_;
    std::vector<CallPathId> touched_;
    size_t count_ = 0;
};

}  // namespace waitscope::analysis
