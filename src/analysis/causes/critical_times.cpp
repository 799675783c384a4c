#include "analysis/causes/critical_times.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

// The time log does not say what came first between two checkpoints, so where only a part of such a
// piece is on the path, each call path keeps the same share.
Ticks share_of(Ticks time, Ticks kept, Ticks length) {
    return static_cast<Ticks>(static_cast<__int128>(time) * kept / length);
}

// Adds up the segments of one location.
class SegmentSums {
public:
    SegmentSums(const PathLocation& rows, CriticalTimes& times) : rows_(rows), times_(times) {}

    void add(const CriticalSegment& segment) {
        const bool has_waited = segment.has_waits() && segment.calls.from < segment.calls.to;
        if (const auto start =
                has_waited ? rows_.polling_end(rows_.waits[segment.first_wait]) : std::nullopt) {
            add_after_polls(segment, *start);
        } else if (segment.until != INT64_MAX) {
            add_beginning(segment);
        } else {
            add_whole(segment);
        }
    }

private:
    CallId call_after(CallId call) const {
        return raw(call) + size_t{1} < rows_.calls.synchronising.size()
                   ? id_at<CallId>(raw(call) + 1)
                   : none<CallId>;
    }

    void add_whole(const CriticalSegment& segment) {
        const LocalPathId waiting_path =
            segment.has_waits() ? rows_.calls[segment.calls.from].path : LocalPathId{};
        const Ticks before = times_[waiting_path];
        rows_.calls.for_each_time(segment.calls,
                                  [&](LocalPathId path, Ticks time) { times_[path] += time; });
        for (uint32_t wait = segment.first_wait; wait < segment.end_wait; ++wait) {
            times_[waiting_path] =
                std::max(before, times_[waiting_path] - rows_.waits[wait].duration);
        }
    }

    void add_beginning(const CriticalSegment& segment) {
        for (CallId call = segment.calls.from;
             call < segment.calls.to && rows_.checkpoint_time(call) < segment.until;
             call = call_after(call)) {
            const CallInterval piece{call, call_after(call)};
            const Ticks start = rows_.checkpoint_time(call);
            const Ticks length = std::max<Ticks>(1, rows_.checkpoint_time(piece.to) - start);
            rows_.calls.for_each_time(piece, [&](LocalPathId path, Ticks time) {
                times_[path] += share_of(time, std::min(segment.until - start, length), length);
            });
        }
    }

    // The work between polls is on the path only from `start` on.
    void add_after_polls(const CriticalSegment& segment, Ticks start) {
        const Wait& wait = rows_.waits[segment.first_wait];
        CallInterval piece{wait.point.call, call_after(wait.point.call)};
        while (piece.to < segment.calls.to && rows_.checkpoint_time(piece.to) <= start) {
            piece = {piece.to, call_after(piece.to)};
        }
        const Ticks waited = piece.from == wait.point.call ? wait.duration : 0;
        const Ticks end = rows_.checkpoint_time(piece.to);
        const Ticks length = end - rows_.checkpoint_time(piece.from) - waited;
        const Ticks kept = std::min(end - start, length);
        rows_.calls.for_each_time(piece, [&](LocalPathId path, Ticks time) {
            time -= path == rows_.calls.at(wait.point).path ? waited : 0;
            if (time > 0 && kept > 0) {
                times_[path] += share_of(time, kept, length);
            }
        });
        if (piece.to != none<CallId>) {
            add_whole({{piece.to, segment.calls.to}});
        }
    }

    const PathLocation rows_;
    CriticalTimes& times_;
};

}  // namespace

ByLocation<CriticalTimes> sum_critical_path(const Partition& partition, const Locations& locations,
                                            const Calls& calls, const WaitTables& waits,
                                            const Table<CriticalSegment>& segments) {
    ByLocation<CriticalTimes> times(partition);
    partition.for_each_location([&](LocationId location) {
        if (segments[location].empty() || calls[location].paths.empty()) {
            return;
        }
        times[location].resize(calls[location].paths.size());
        SegmentSums sums(PathLocation(location, locations, calls, waits), times[location]);
        for (const CriticalSegment& segment : segments[location]) {
            sums.add(segment);
        }
    });
    return times;
}

CriticalSpan span_of(const PathLocation& location, const CriticalSegment& segment) {
    Ticks start = segment.calls.from == none<CallId> ? location.facts.first_time
                                                     : location.checkpoint_time(segment.calls.from);
    if (segment.has_waits()) {
        const Wait& last = location.waits[segment.end_wait - 1];
        start = location.polling_end(last).value_or(last.start + last.duration);
    }
    return {start, std::min(location.checkpoint_time(segment.calls.to), segment.until)};
}

}  // namespace waitscope::analysis
