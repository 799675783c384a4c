#include "record/core/window_watch.h"

#include <algorithm>

namespace waitscope::record {

// The ticks' rate is known only roughly, so the next check comes a little before the border.
bool WindowWatch::is_outside(LocationClock& clock) {
    const Settings& settings = this_process.settings();
    report_missed_border();
    const uint64_t real = nanoseconds_of(CLOCK_REALTIME);
    const uint64_t border = real < settings.window_from ? settings.window_from : settings.window_to;
    next_border_ = border > real ? border : UINT64_MAX;
    next_check_ = border > real && border != UINT64_MAX
                      ? clock.now() + this_process.clock().ticks_in((border - real) / 10 * 9)
                      : UINT64_MAX;
    return real < settings.window_from || real >= settings.window_to;
}

// A location pauses or resumes only between calls and between parallel regions, so it can be late.
void WindowWatch::report_missed_border() const {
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

}  // namespace waitscope::record
