#include "formats/perfetto/perfetto.h"

#include <tbb/enumerable_thread_specific.h>

#include "analysis/partition.h"
#include "formats/perfetto/sequence.h"
#include "formats/perfetto/tracks.h"
#include "formats/replay/replay.h"

namespace waitscope::formats {
namespace {

using namespace perfetto;

class LocationTrack {
public:
    LocationTrack(const Scene& scene, const Arrows& arrows, LocationId location, PacketBuffer& out)
        : scene_(scene),
          arrows_(arrows),
          location_(location),
          is_stream_(scene.definitions().locations[location].kind == trace::LocationKind::Stream),
          out_(out),
          sequence_(out, 2 * raw(location) + 2, track_id(TrackKind::Calls, raw(location))) {}

    [[gnu::always_inline]] void enter(Nanoseconds time, RegionNumber region,
                                      const CallFacts* facts) {
        Sequence::Name& name = names_[region];
        if (name == Sequence::Name{}) [[unlikely]] {
            name = sequence_.intern(scene_.regions()[region].name);
        }
        if (facts == nullptr) [[likely]] {
            sequence_.begin(time, name);
        } else {
            begin_with(time, name, *facts);
        }
    }

    [[gnu::always_inline]] void leave(Nanoseconds time, RegionNumber /*region*/) {
        sequence_.end(time);
    }

    // An arrow runs from the slice that starts first, which for a late sender is the receive. So
    // both its ends are instants, at the times of sending and of receipt.
    template <class Event>
    void message(Nanoseconds time, const Event& event, ArrowId id) {
        constexpr bool is_send = codec::is_one_of<Event, trace::MpiSend, trace::MpiIsend>;
        Sequence::Name& name = is_send ? send_ : receive_;
        name = name != Sequence::Name{} ? name : sequence_.intern(is_send ? "send" : "receive");
        Sequence::Event instant(sequence_, time, event::instant);
        instant.name(name).annotate("tag", event.tag);
        if (id == none<ArrowId>) {
            instant.annotate("bytes", event.bytes).annotate("unmatched", 1);
            return;
        }
        const Arrow& arrow = arrows_[id];
        const LocationId peer = is_send ? arrow.receiver : arrow.sender;
        instant.annotate("bytes", arrow.bytes);
        instant.annotate(is_send ? "to_rank" : "from_rank",
                         raw(scene_.definitions().locations[peer].process));
        instant.fields().add_fixed64(is_send ? event::flow_ids : event::terminating_flow_ids,
                                     raw(id) + uint64_t{1});
    }

    void on(Nanoseconds time, const trace::Metric& event) {
        for_each_reading(
            scene_.definitions(), event,
            [&](size_t /*index*/, trace::CounterId counter, double value) {
                uint64_t& track = counters_[counter];
                track = track != 0 ? track : describe_counter(scene_, location_, counter, out_);
                Sequence::Event reading(sequence_, time, event::counter);
                reading.fields().add_uint64(event::track_uuid, track);
                reading.fields().add_double(event::double_counter_value, value);
            });
    }

private:
    void begin_with(Nanoseconds time, Sequence::Name name, const CallFacts& facts) {
        Sequence::Event slice(sequence_, time, event::begin);
        slice.name(name);
        if (facts.stack_id != 0) {
            slice.annotate("stack_id", facts.stack_id);
        }
        if (facts.bytes != 0) {
            slice.annotate("bytes", facts.bytes);
        }
        for (const LaunchMark& launch : facts.launches) {
            if (launch.arrow != 0) {
                slice.fields().add_fixed64(
                    is_stream_ ? event::terminating_flow_ids : event::flow_ids, launch.arrow);
            }
        }
    }

    const Scene& scene_;
    const Arrows& arrows_;
    LocationId location_;
    bool is_stream_;
    PacketBuffer& out_;
    Sequence sequence_;
    FlatMap<RegionNumber, Sequence::Name> names_;
    Sequence::Name send_{};
    Sequence::Name receive_{};
    FlatMap<trace::CounterId, uint64_t> counters_;
};

// Calls begin(start) and ends the slice, if any of it is in the window.
template <class Begin>
void add_slice(const Scene& scene, Sequence& sequence, Nanoseconds from, Nanoseconds to,
               Begin&& begin) {
    const Nanoseconds start = std::max(from, scene.cut().from);
    const Nanoseconds end = std::min(to, scene.cut().to);
    if (start < end) {
        begin(start);
        sequence.end(end);
    }
}

void write_waits(const Scene& scene, LocationId location, const std::vector<std::string>& names,
                 PacketBuffer& out) {
    const store::Column<WaitSpan>& waits = scene.waits(location);
    if (waits.empty()) {
        return;
    }
    Sequence sequence(out, 2 * raw(location) + 3, track_id(TrackKind::Waits, raw(location)));
    std::map<profile::MetricId, Sequence::Name> titles;
    for (const WaitSpan& wait : waits) {
        add_slice(scene, sequence, wait.start, wait.end, [&](Nanoseconds start) {
            Sequence::Name& title = titles[wait.metric];
            if (title == Sequence::Name{}) {
                title = sequence.intern(scene.result().profile.metrics[wait.metric].title);
            }
            Sequence::Event slice(sequence, start, event::begin);
            slice.fields().add_string(event::categories, "wait");
            slice.name(title).annotate("pattern", scene.result().profile.metrics[wait.metric].name);
            slice.annotate("causer", names[raw(wait.causer)]);
        });
    }
}

void write_critical_path(const Scene& scene, const std::vector<std::string>& names,
                         PacketBuffer& out) {
    struct Part {
        Nanoseconds start;
        Nanoseconds end;
        LocationId location;
    };
    store::Column<Part> parts(scene.partition().store());
    for (const LocationId location : scene.definitions().locations.ids()) {
        scene.for_each_critical_span(location, [&](Nanoseconds start, Nanoseconds end) {
            parts.push_back({start, end, location});
        });
    }
    store::sort(parts, [](const Part& a, const Part& b) { return a.start < b.start; });
    Sequence sequence(out, 1, track_id(TrackKind::CriticalPath, 0));
    for (const Part& part : parts) {
        add_slice(scene, sequence, part.start, part.end, [&](Nanoseconds start) {
            sequence.begin(start, sequence.intern(names[raw(part.location)]));
        });
    }
}

}  // namespace

uint64_t write_perfetto(const Scene& scene, OutputFile& file) {
    struct Worker {
        explicit Worker(PacketFile* packets) : out(*packets) {}

        PacketBuffer out;
        otf2::ChunkBuffer chunk;
    };
    std::vector<std::string> names;
    for (const LocationId location : scene.definitions().locations.ids()) {
        names.push_back(scene.name_of(location));
    }
    const Arrows arrows(scene, false);
    PacketFile packets(file);
    tbb::enumerable_thread_specific<Worker> workers(&packets);
    describe_tracks(scene, workers.local().out);
    write_critical_path(scene, names, workers.local().out);
    workers.local().out.flush();
    analysis::parallel_for(names.size(), [&](size_t index) {
        if (const auto location = id_at<LocationId>(index); scene.shows(location)) {
            Worker& worker = workers.local();
            LocationTrack track(scene, arrows, location, worker.out);
            Replay(scene, arrows, location, track).run(worker.chunk);
            write_waits(scene, location, names, worker.out);
        }
    });
    for (Worker& worker : workers) {
        worker.out.flush();
    }
    return packets.plain_size();
}

}  // namespace waitscope::formats
