#include "report/timeline/own_times.h"

#include <algorithm>

namespace waitscope::report {
namespace {

// Drops the waits that end by `from`, which must not go back from call to call.
Nanoseconds waiting_within(std::span<const WaitSpan>& waits, Nanoseconds from, Nanoseconds to) {
    if (!waits.empty() && waits.front().end <= from) {
        waits = {std::partition_point(waits.begin(), waits.end(),
                                      [&](const WaitSpan& wait) { return wait.end <= from; }),
                 waits.end()};
    }
    Nanoseconds sum = 0;
    for (auto wait = waits.begin(); wait != waits.end() && wait->start < to; ++wait) {
        sum += std::min(wait->end, to) - std::max(wait->start, from);
    }
    return sum;
}

}  // namespace

std::map<uint32_t, OwnTime> own_times(const IndexFile& file, std::span<const Pyramid* const> depths,
                                      std::span<const WaitSpan> waits, Nanoseconds from,
                                      Nanoseconds to) {
    std::map<uint32_t, OwnTime> times;
    const Pyramid no_callers;
    const Pyramid* callers = &no_callers;
    for (const Pyramid* calls : depths) {
        std::span<const WaitSpan> waits_ahead = waits;
        size_t caller = callers->first_to_end_after(file, from);
        for (size_t index = calls->first_to_end_after(file, from);
             index < calls->size() && calls->at(file, index).start < to; ++index) {
            const Span& call = calls->at(file, index);
            const Nanoseconds start = std::max(call.start, from);
            const Nanoseconds end = std::min(call.end, to);
            const Nanoseconds waiting = waiting_within(waits_ahead, start, end);
            const auto add = [&](uint32_t region, int sign) {
                OwnTime& time = times[region];
                time.all += sign * (end - start);
                time.waiting += sign * waiting;
            };
            add(call.what, +1);
            while (caller < callers->size() && callers->at(file, caller).end <= start) {
                ++caller;
            }
            if (caller < callers->size() && callers->at(file, caller).start <= start) {
                add(callers->at(file, caller).what, -1);
            }
        }
        callers = calls;
    }
    return times;
}

}  // namespace waitscope::report
