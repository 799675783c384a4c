// How a location stops and goes on recording.

#include "record/core/filter.h"
#include "record/core/thread.h"

namespace waitscope::record {

// What is open is left before a pause and entered again after it, so the trace stays balanced.
void Location::set_paused(uint64_t time, bool is_paused) {
    if (is_paused == is_paused_) {
        return;
    }
    const uint32_t entered = path_.entered_index();
    for (uint32_t index = entered; is_paused && index > 0; index = path_[index].outer) {
        if (!path_[index].is(Frame::Silent)) {
            write_leave(time, path_[index].node);
        }
    }
    if (summary_ == nullptr) {
        write_always(time, trace::MeasurementOnOff{is_paused ? trace::MeasurementMode::Off
                                                             : trace::MeasurementMode::On});
    } else {
        end_polls();
        summary_->skip_to(time);
    }
    is_paused_ = is_paused;
    update_detour();
    last_event_ = time;
    path_.drop_stack();
    path_.set_known_depth(0);
    for (uint32_t index = 1; !is_paused && index <= entered; ++index) {
        const Frame& frame = path_[index];
        if (!frame.is(Frame::Silent) && frame.region != Region::Unwound &&
            frame.region != Region::UnknownCallers) {
            write_enter(time, frame.node, frame);
        }
    }
}

// The ticks' rate is known only roughly, so the wall clock is asked again before a border is due.
bool Location::is_outside_window() {
    const Settings& settings = this_process.settings();
    report_missed_border();
    const uint64_t real = nanoseconds_of(CLOCK_REALTIME);
    const uint64_t border = real < settings.window_from ? settings.window_from : settings.window_to;
    next_border_ = border > real ? border : UINT64_MAX;
    next_look_ = border > real && border != UINT64_MAX
                     ? now() + this_process.clock().ticks_in((border - real) / 10 * 9)
                     : UINT64_MAX;
    return real < settings.window_from || real >= settings.window_to;
}

// A location changes over only between calls and between parallel regions.
void Location::report_missed_border() const {
    constexpr uint64_t tolerable = 50'000'000;
    const Settings& settings = this_process.settings();
    const uint64_t real = nanoseconds_of(CLOCK_REALTIME);
    const uint64_t length = settings.window_from == 0 ? 0
                                                      : std::min(settings.window_to, real) -
                                                            std::min(settings.window_from, real);
    if (real > next_border_ && real - next_border_ > std::max(tolerable, length / 5)) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported,
                                 "a long call or parallel region lay across a border of the "
                                 "--window, so threads cover different times");
    }
}

void Location::catch_up() {
    const uint32_t epoch = this_process.epoch();
    if (!this_process.is_recording()) {
        file_.stop(this_process.journal_error());
    }
    if (const uint32_t code = this_process.code_epoch(); std::exchange(code_epoch_, code) != code) {
        tree_.forget();
        path_.drop_stack();
    }
    this_thread.catch_up();
    // A team pauses as one, between two parallel regions, or its members' events would not match.
    if (seat.crew == nullptr) {
        epoch_ = epoch;
        const bool is_outside = this_process.settings().has_window() && is_outside_window();
        set_paused(now(), is_outside || this_process.is_paused() || is_rank_filtered_out());
    }
}

}  // namespace waitscope::record
