#include "analysis/scan/poll_watch.h"

#include <algorithm>

namespace waitscope::analysis {

void PollWatch::leaving() {
    if (stack_.call() != none<CallId>) {
        return;  // It succeeded.
    }
    std::vector<Polls>& runs = stack_.kind() == CallKind::Test ? tests_ : probes_;
    const auto run = std::find_if(runs.begin(), runs.end(), [&](const Polls& polls) {
        return scan_.calls.synchronising[polls.point.call].path == stack_.path();
    });
    const Ticks enter = stack_.enter_time();
    if (run == runs.end()) {
        constexpr size_t most_paths = 16;
        if (runs.size() == most_paths) {
            runs.erase(runs.begin());
        }
        runs.push_back({stack_.mark(), none<CallId>, enter, 0, enter, enter, stack_.now()});
        return;
    }
    run->earlier_time += run->last_leave - run->last_enter;
    run->earlier_leave = run->last_leave;
    run->last_enter = enter;
    run->last_leave = stack_.now();
}

void PollWatch::hand_over(std::vector<Polls>& runs, CallId call) {
    for (Polls& run : runs) {
        run.for_call = call;
        polls_.push_back(run);
    }
    runs.clear();
}

void PollWatch::finish() {
    store::sort(polls_, [](const Polls& a, const Polls& b) { return a.for_call < b.for_call; });
}

}  // namespace waitscope::analysis
