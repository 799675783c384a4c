#pragma once

#include "analysis/tables/call_log.h"

namespace waitscope::analysis {

// Turns what a CallStack charges into the segments of a CallLog.
class CallLogger {
public:
    // `events` counts the location's events as they are read.
    CallLogger(CallLog& log, const uint64_t& events) : log_(log), events_(events) {}

    void start_at(Ticks time) {
        log_.set_start(time);
        logged_until_ = time;
    }

    [[gnu::always_inline]] void entered(LocalPathId path, Ticks time) {
        ++new_calls_;
        entered_path_ = path;
        entered_at_ = time;
        entered_by_ = events_;
    }

    // The time may lie ahead of the current event's, or before it: a parallel region lasts from its
    // fork to its join. What was logged already is not logged again.
    [[gnu::always_inline]] void spent(LocalPathId path, Ticks from, Ticks until) {
        if (from == until) {
            passed(path);
            return;
        }
        if (new_calls_ > 0 && path != entered_path_) [[unlikely]] {
            append(entered_path_, entered_at_, entered_at_, 0);
        }
        append(path, from, until, uncounted_events());
    }

    // The location is outside all calls, which hang under `base`.
    void outside(LocalPathId base) {
        outside_path_ = base;
        passed(base);
    }

private:
    // A segment without a length matters only as a call of its own, or for the order of events.
    [[gnu::always_inline]] void passed(LocalPathId path) {
        if (new_calls_ > 0 && (entered_by_ != events_ || path != entered_path_)) {
            append(entered_path_, entered_at_, entered_at_, uncounted_events());
        } else if (new_calls_ == 0 && events_ != counted_events_) {
            append(path, logged_until_, logged_until_, uncounted_events());
        }
    }

    uint32_t uncounted_events() const {
        return static_cast<uint32_t>(std::min<uint64_t>(events_ - counted_events_, UINT32_MAX));
    }

    [[gnu::always_inline]] void append(LocalPathId path, Ticks from, Ticks until, uint32_t events) {
        if (from != logged_until_) [[unlikely]] {
            move_to(from);
        }
        const Ticks length = std::max<Ticks>(0, until - logged_until_);
        log_.append({path, new_calls_, events, length});
        logged_until_ += length;
        counted_events_ += events;
        new_calls_ = 0;
    }

    // A worker's time begins at the fork, ahead of its first event.
    [[gnu::noinline]] void move_to(Ticks time) {
        if (time > logged_until_) {
            log_.append({outside_path_, 0, 0, time - logged_until_});
            logged_until_ = time;
        } else if (logged_until_ == log_.start()) {
            start_at(time);
        }
    }

    CallLog& log_;
    const uint64_t& events_;
    uint64_t counted_events_ = 0;
    Ticks logged_until_ = 0;
    LocalPathId outside_path_ = none<LocalPathId>;
    // The calls that have begun since the last segment, and the innermost of them.
    uint32_t new_calls_ = 0;
    LocalPathId entered_path_ = none<LocalPathId>;
    Ticks entered_at_ = 0;
    uint64_t entered_by_ = 0;
};

}  // namespace waitscope::analysis
