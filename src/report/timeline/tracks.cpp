#include "report/timeline/tracks.h"

#include "formats/replay/readings.h"

namespace waitscope::report {
namespace {

class CounterReader {
public:
    CounterReader(const formats::Scene& scene, LocationId location, const SpanSink& sink)
        : scene_(scene),
          definitions_(scene.definitions()),
          sink_(sink),
          clock_(scene, location),
          readings_(definitions_.counters.size()) {}

    template <class Event>
    void on(uint64_t timestamp, const Event& event) {
        const trace::Ticks ticks = clock_.advance(timestamp);
        if constexpr (std::is_same_v<Event, trace::Metric>) {
            formats::for_each_reading(
                definitions_, event, [&](size_t /*index*/, trace::CounterId counter, double value) {
                    read(scene_.nanoseconds(ticks), counter, value);
                });
        }
    }

    // A level holds until the run ends. How a count goes on after its last reading is not known.
    void finish() {
        for (const trace::CounterId counter : readings_.ids()) {
            const std::optional<Reading>& last = readings_[counter];
            if (last && definitions_.counters[counter].mode == trace::Counter::Mode::Level) {
                read(scene_.length(), counter, last->value);
            }
        }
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

    const formats::Scene& scene_;
    const trace::Definitions& definitions_;
    const SpanSink& sink_;
    formats::EventClock clock_;
    IdVector<trace::CounterId, std::optional<Reading>> readings_;
};

}  // namespace

void read_counter_tracks(const formats::Scene& scene, LocationId location, const SpanSink& sink) {
    if (scene.definitions().counters.empty()) {
        return;
    }
    CounterReader reader(scene, location, sink);
    otf2::ChunkBuffer buffer;
    trace::Problems told_by_the_analysis;
    scene.archive().read_events(location, reader, buffer, told_by_the_analysis);
    reader.finish();
}

}  // namespace waitscope::report
