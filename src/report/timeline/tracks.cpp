#include "report/timeline/tracks.h"

#include "formats/replay/replay.h"

namespace waitscope::report {
namespace {

Span span_of(Nanoseconds start, Nanoseconds end, size_t what, double level = 1) {
    return {start, end, static_cast<uint32_t>(what) & INT32_MAX, 0, static_cast<float>(level)};
}

class TrackReader {
public:
    TrackReader(const formats::Scene& scene, LocationId location, const SpanSink& sink)
        : definitions_(scene.definitions()),
          sink_(sink),
          own_code_(own_code_region(scene)),
          works_between_calls_(definitions_.locations[location].thread == 0 &&
                               definitions_.locations[location].kind ==
                                   trace::LocationKind::Thread),
          readings_(definitions_.counters.size()) {}

    void enter(Nanoseconds time, formats::RegionNumber /*region*/,
               const formats::CallFacts* /*facts*/) {
        if (works_between_calls_ && starts_.empty() && last_leave_ && *last_leave_ < time) {
            sink_(track::first_depth, span_of(*last_leave_, time, own_code_));
        }
        starts_.push_back(time);
    }

    void leave(Nanoseconds time, formats::RegionNumber region) {
        if (starts_.size() <= track::most_depths) {
            sink_(track::first_depth + starts_.size() - 1,
                  span_of(starts_.back(), time, raw(region)));
        }
        starts_.pop_back();
        last_leave_ = time;
    }

    void on(Nanoseconds time, const trace::Metric& event) {
        formats::for_each_reading(definitions_, event,
                                  [&](size_t /*index*/, trace::CounterId counter, double value) {
                                      read(time, counter, value);
                                  });
    }

private:
    struct Reading {
        Nanoseconds time;
        double value;
        double growth = 0;  // Since `time`.
    };

    // A counter that grows is shown by its growth in a second.
    void read(Nanoseconds time, trace::CounterId counter, double value) {
        using Mode = trace::Counter::Mode;
        const Mode mode = definitions_.counters[counter].mode;
        std::optional<Reading>& last = readings_[counter];
        if (!last) {
            last = Reading{time, value};
            return;
        }
        last->growth += mode == Mode::Total ? value - last->value : value;
        if (time > last->time) {
            const double rate = last->growth * 1e9 / static_cast<double>(time - last->time);
            sink_(
                track::first_counter + raw(counter),
                span_of(last->time, time, raw(counter), mode == Mode::Level ? last->value : rate));
            last = Reading{time, value};
        }
        last->value = value;
    }

    const trace::Definitions& definitions_;
    const SpanSink& sink_;
    const size_t own_code_;
    const bool works_between_calls_;  // A worker or a stream is idle there.
    std::optional<Nanoseconds> last_leave_;
    std::vector<Nanoseconds> starts_;
    IdVector<trace::CounterId, std::optional<Reading>> readings_;
};

}  // namespace

void read_tracks(const formats::Scene& scene, LocationId location, std::span<const WaitSpan> waits,
                 const SpanSink& sink) {
    for (const WaitSpan& wait : waits) {
        sink(track::waits, span_of(wait.start, wait.end, raw(wait.metric)));
    }
    for (const analysis::CriticalSpan& part : scene.details(location).critical) {
        sink(track::critical,
             span_of(scene.nanoseconds(part.start), scene.nanoseconds(part.end), 0));
    }
    TrackReader reader(scene, location, sink);
    otf2::ChunkBuffer buffer;
    formats::Replay(scene, location, reader).run(buffer);
}

}  // namespace waitscope::report
