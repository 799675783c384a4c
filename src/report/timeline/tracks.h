#pragma once

#include <functional>

#include "formats/replay/call_walker.h"
#include "report/timeline/span.h"

namespace waitscope::report {

// One more region than the scene has, for a process's time outside all calls.
inline size_t own_code_region(const formats::Scene& scene) {
    return scene.regions().size();
}

using SpanSink = std::function<void(size_t track, const Span& span)>;

// Counters' readings are in no table, so this reads the location's events again.
void read_counter_tracks(const formats::Scene& scene, LocationId location, const SpanSink& sink);

// Makes a span of each call that a CallWalker shows it.
template <class Sink>
class CallSpans {
public:
    CallSpans(const formats::Scene& scene, LocationId location, Sink& sink)
        : scene_(scene), sink_(sink), works_between_calls_(scene.works_between_calls(location)) {}

    [[gnu::always_inline]] void enter(trace::Ticks ticks, formats::RegionNumber /*region*/,
                                      bool /*is_entered*/) {
        const Nanoseconds time = scene_.nanoseconds(ticks);
        if (depth_ == 0 && works_between_calls_ && last_leave_ < time) {
            sink_(track::first_depth, span_of(last_leave_, time, own_code_region(scene_)));
        }
        if (depth_ < starts_.size()) {
            starts_[depth_] = time;
        }
        ++depth_;
    }

    [[gnu::always_inline]] void leave(trace::Ticks ticks, formats::RegionNumber region) {
        last_leave_ = scene_.nanoseconds(ticks);
        if (--depth_ < starts_.size()) {
            sink_(track::first_depth + depth_, span_of(starts_[depth_], last_leave_, raw(region)));
        }
    }

private:
    const formats::Scene& scene_;
    Sink& sink_;
    const bool works_between_calls_;
    Nanoseconds last_leave_ = INT64_MAX;
    size_t depth_ = 0;
    std::array<Nanoseconds, track::most_depths> starts_{};
};

// Calls sink(track, span) for all spans of a location, in order within each track.
template <class Sink>
void read_tracks(const formats::Scene& scene, LocationId location, Sink&& sink) {
    for (const WaitSpan& wait : scene.waits(location)) {
        sink(track::waits, span_of(wait.start, wait.end, raw(wait.metric)));
    }
    for (const WaitSpan& wait : scene.unfed(location)) {
        sink(track::unfed, span_of(wait.start, wait.end, raw(wait.metric)));
    }
    scene.for_each_critical_span(location, [&](Nanoseconds start, Nanoseconds end) {
        sink(track::critical, span_of(start, end, 0));
    });
    CallSpans calls(scene, location, sink);
    for (formats::CallWalker walker(scene, location); !walker.is_done();) {
        walker.step(calls);
    }
    read_counter_tracks(scene, location, std::ref(sink));
}

}  // namespace waitscope::report
