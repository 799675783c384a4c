#pragma once

#include <vector>

#include "analysis/scan/call_stack.h"

namespace waitscope::analysis {

// Remembers probes and failed tests until the call that gets what they were looking for. The trace
// does not say which that is: it is taken to be the next receive, or the next completion.
class PollWatch {
public:
    PollWatch(const ScanContext& scan, CallStack& stack, Column<Polls>& polls)
        : scan_(scan), stack_(stack), polls_(polls) {}

    // Just before a probe or a test is left.
    void leaving();

    void receive_posted(LocalPoint point) {
        if (!probes_.empty()) [[unlikely]] {
            hand_over(probes_, point.call);
        }
    }

    void completed(LocalPoint point) {
        if (!tests_.empty()) [[unlikely]] {
            hand_over(tests_, point.call);
        }
    }

    void finish();

private:
    void hand_over(std::vector<Polls>& runs, CallId call);

    const ScanContext scan_;
    CallStack& stack_;
    Column<Polls>& polls_;
    std::vector<Polls> probes_;  // One for each call path.
    std::vector<Polls> tests_;
};

}  // namespace waitscope::analysis
