// How a location makes one call of many failed tests and probes.

#include "record/core/thread.h"

namespace waitscope::record {
namespace {

// More time than this between two polls is work, and no part of a wait.
constexpr uint64_t longest_poll_gap = 2000;
// A loop that takes turns with two kinds of poll gives each of them stretches of this length.
constexpr uint64_t shortest_mixed_polls = 100'000;

}  // namespace

void Location::add_failed_poll(Region region, uint64_t start, uint64_t end, const Registers& from) {
    const Clock& clock = this_process.clock();
    const bool goes_on =
        polls_.count > 0 && start - polls_.end <= clock.ticks_in(longest_poll_gap) &&
        (region == polls_.region || end - polls_.start < clock.ticks_in(shortest_mixed_polls));
    if (goes_on) {
        ++polls_.count;
        polls_.end = end;
    } else if (!is_paused_) {
        arrive(start, from);
        polls_ = {1, start, end, enter(start, region).node, region};
        path_.leave();
        has_detour_ = true;
    }
    last_event_ = end;
}

void Location::end_polls() {
    if (polls_.count == 0) {
        return;
    }
    const trace::Attribute calls{trace::attribute_ref::calls,
                                 {trace::ValueType::Uint64, polls_.count}};
    if (summary_ != nullptr) {
        summary_->leave(polls_.end, polls_.node, polls_.node, polls_.count);
    } else {
        write_counters(polls_.end);
        write_leave_event(polls_.end, polls_.node, {&calls, polls_.count > 1 ? 1U : 0U});
    }
    polls_.count = 0;
    update_detour();
}

// Taking a sample takes longer than the gap that ends a run of polls.
bool Location::is_between_polls(uint64_t time) const {
    return polls_.count > 0 &&
           time - polls_.end <= this_process.clock().ticks_in(20 * longest_poll_gap);
}

}  // namespace waitscope::record
