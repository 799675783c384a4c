#pragma once

#include <vector>

#include "analysis/scan/call_stack.h"

namespace waitscope::analysis {

// The gap between two calls is often shorter than the time between samples. One without a sample is
// taken to be like the last one that had one and followed the same event. Otherwise most of the
// work in a fast loop would be blamed on the function that calls MPI.
class SampleGaps {
public:
    SampleGaps(const ScanContext& scan, CallStack& stack) : scan_(scan), stack_(stack) {}

    // The current call has just been entered, or is about to be left.
    void begin(bool is_after_call) {
        gap_ = 2 * size_t{raw(stack_.path())} + (is_after_call ? 1 : 0);
        has_sample_ = false;
    }

    // The stack is that of a sample.
    void sampled() {
        has_sample_ = true;
        if (!stack_.is_empty() &&

            gap_ < 2 * scan_.calls.paths.size()) {
            last_samples_.resize(std::max(last_samples_.size(), gap_ + 1), none<LocalPathId>);
            last_samples_[gap_] = stack_.path();
        }
    }

    [[gnu::always_inline]] void charge_until_now() {
        if (!has_sample_ && gap_ < last_samples_.size() &&
            last_samples_[gap_] != none<LocalPathId>) {
            stack_.spend_uncharged_time(last_samples_[gap_]);
        }
    }

private:
    const ScanContext scan_;
    CallStack& stack_;
    size_t gap_ = SIZE_MAX;
    bool has_sample_ = false;
    std::vector<LocalPathId> last_samples_;
};

}  // namespace waitscope::analysis
