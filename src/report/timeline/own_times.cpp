#include "report/timeline/own_times.h"

#include <algorithm>

namespace waitscope::report {
namespace {

template <class Row>
store::Rows<Row> ending_after(store::Rows<Row> rows, Nanoseconds time) {
    if (!rows.empty() && rows.front().end <= time) {
        rows.first = std::partition_point(rows.first, rows.last,
                                          [&](const Row& row) { return row.end <= time; });
    }
    return rows;
}

Nanoseconds waiting_within(store::Rows<WaitSpan> waits, Nanoseconds from, Nanoseconds to) {
    Nanoseconds sum = 0;
    for (auto wait = waits.begin(); wait != waits.end() && wait->start < to; ++wait) {
        sum += std::min(wait->end, to) - std::max(wait->start, from);
    }
    return sum;
}

}  // namespace

std::map<uint32_t, OwnTime> own_times(std::span<const Pyramid* const> depths,
                                      const store::Column<WaitSpan>& waits,
                                      const store::Column<WaitSpan>& unfed, Nanoseconds from,
                                      Nanoseconds to) {
    std::map<uint32_t, OwnTime> times;
    store::Rows<Span> callers{};
    for (const Pyramid* depth : depths) {
        const store::Column<Span>& all = depth->single_spans();
        const store::Rows<Span> calls = ending_after<Span>({all.begin(), all.end()}, from);
        store::Rows<WaitSpan> waits_ahead{waits.begin(), waits.end()};
        store::Rows<WaitSpan> unfed_ahead{unfed.begin(), unfed.end()};
        for (auto call = calls.begin(); call != calls.end() && call->start < to; ++call) {
            const Nanoseconds start = std::max(call->start, from);
            const Nanoseconds end = std::min(call->end, to);
            waits_ahead = ending_after<WaitSpan>(waits_ahead, start);
            unfed_ahead = ending_after<WaitSpan>(unfed_ahead, start);
            const Nanoseconds without_work =
                waiting_within(waits_ahead, start, end) + waiting_within(unfed_ahead, start, end);
            const auto add = [&](uint32_t region, int sign) {
                OwnTime& time = times[region];
                time.all += sign * (end - start);
                time.without_work += sign * without_work;
            };
            add(call->what, +1);
            while (!callers.empty() && callers.front().end <= start) {
                ++callers.first;
            }
            if (!callers.empty() && callers.front().start <= start) {
                add(callers.front().what, -1);
            }
        }
        callers = calls;
    }
    return times;
}

std::map<profile::MetricId, Nanoseconds> waiting_by_pattern(const store::Column<WaitSpan>& waits,
                                                            Nanoseconds from, Nanoseconds to) {
    std::map<profile::MetricId, Nanoseconds> times;
    const store::Rows<WaitSpan> ahead = ending_after<WaitSpan>({waits.begin(), waits.end()}, from);
    for (auto wait = ahead.begin(); wait != ahead.end() && wait->start < to; ++wait) {
        times[wait->metric] += std::min(wait->end, to) - std::max(wait->start, from);
    }
    return times;
}

}  // namespace waitscope::report
