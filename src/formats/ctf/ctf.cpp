#include "formats/ctf/ctf.h"

#include <tbb/enumerable_thread_specific.h>

#include <atomic>

#include "analysis/partition.h"
#include "base/temporary.h"
#include "base/text.h"
#include "formats/ctf/definitions.h"
#include "formats/ctf/stream_file.h"
#include "formats/replay/replay.h"

namespace waitscope::formats {
namespace {

using namespace ctf;
using namespace trace;

struct CtfSetting {
    const Scene& scene;
    const Arrows arrows{scene, true};
    const Communicators comms{scene, arrows};
    const FlatMap<MetricRef, uint32_t> metrics = number_metrics(scene.definitions());
    std::atomic<uint64_t> dropped_receives = 0;
};

class LocationStream {
public:
    LocationStream(CtfSetting& setting, LocationId location, StreamFile& file)
        : setting_(setting),
          definitions_(setting.scene.definitions()),
          comms_(setting.comms),
          location_(location),
          process_(definitions_.locations[location].process),
          file_(file) {}

    [[gnu::always_inline]] void enter(Nanoseconds time, RegionNumber region,
                                      const CallFacts* /*facts*/) {
        write(Record::Event_Enter, time, region);
        entered_at_ = now_;
        ++depth_;
    }

    // Bytes are spread over their call, which must therefore have a length.
    [[gnu::always_inline]] void leave(Nanoseconds time, RegionNumber region) {
        write(Record::Event_Leave,
              std::exchange(has_bytes_, false) ? std::max(time, entered_at_ + 1) : time, region);
        --depth_;
    }

    template <class Event>
    void message(Nanoseconds time, const Event& event, ArrowId arrow) {
        if constexpr (codec::is_one_of<Event, MpiSend, MpiIsend>) {
            send(time, event, arrow);
        } else if (arrow == none<ArrowId> || !has_ranks(setting_.arrows[arrow])) {
            ++setting_.dropped_receives;
        } else {
            in_a_call(time, [&] { receive(time, event, arrow); });
        }
    }

    void on(Nanoseconds time, const MpiIrecvRequest& event) {
        requests_[event.request] = true;
        in_a_call(time, [&] { write(Record::Event_MpiIrecvRequest, time, event.request); });
    }
    void on(Nanoseconds time, const MpiIsendComplete& event) {
        write(Record::Event_MpiIsendComplete, time, event.request);
    }
    void on(Nanoseconds time, const MpiRequestTest& event) {
        write(Record::Event_MpiRequestTest, time, event.request);
    }
    void on(Nanoseconds time, const MpiRequestCancelled& event) {
        write(Record::Event_MpiRequestCancelled, time, event.request);
    }

    // Only the end says whether it can be shown.
    void on(Nanoseconds time, const MpiCollectiveBegin& /*event*/) { collective_begin_ = time; }

    void on(Nanoseconds time, const MpiCollectiveEnd& event) {
        const CommId* comm = definitions_.comm_ids.find(event.comm);
        if (comm == nullptr || definitions_.comms[*comm].is_inter() ||
            !comms_.has_rank(*comm, location_)) {
            return;
        }
        const std::optional<uint32_t> root =
            comms_.rank_of(*comm, definitions_.peer(*comm, process_, event.root));
        const bool needs_root =
            (event.op >= CollectiveOp::Bcast && event.op <= CollectiveOp::Scatterv) ||
            event.op == CollectiveOp::Reduce;
        if (needs_root && !root) {
            return;
        }
        in_a_call(time, [&] {
            write(Record::Event_MpiCollectiveBegin, collective_begin_);
            write(Record::Event_MpiCollectiveEnd, time, event.op, comms_.number_of(*comm, process_),
                  root.value_or(no_root), event.bytes_sent, event.bytes_received);
            has_bytes_ = true;
        });
    }

    void on(Nanoseconds time, const Metric& event) {
        std::vector<double> values;
        for_each_reading(definitions_, event,
                         [&](size_t /*index*/, CounterId counter, double value) {
                             const bool is_increment =
                                 definitions_.counters[counter].mode == Counter::Mode::Increment;
                             values.push_back(is_increment ? totals_[counter] += value : value);
                         });
        if (const uint32_t* metric = setting_.metrics.find(event.metric)) {
            write(Record::Event_Metric, time, *metric, static_cast<uint8_t>(values.size()));
            for (size_t index = 0; index < values.size(); ++index) {
                write(Record::MetricValue_Double, time, *metric, static_cast<uint8_t>(index),
                      values[index]);
            }
        }
    }

#define WAITSCOPE_LIST(unused, name, fields)       \
    void on(Nanoseconds time, const name& event) { \
        list(Record::Event_##name, time, event);   \
    }
    WAITSCOPE_CTF_LISTED(WAITSCOPE_LIST, )
#undef WAITSCOPE_LIST

private:
    // The definitions have the time 0 to themselves.
    template <class... Fields>
    [[gnu::always_inline]] void write(Record record, Nanoseconds time, const Fields&... fields) {
        now_ = std::max(now_, time);
        file_.write(record, now_ + 1, uint64_t{raw(location_)}, fields...);
    }

    template <class Event>
    void list(Record record, Nanoseconds time, const Event& event) {
        std::apply([&](const auto&... fields) { write(record, time, fields...); },
                   codec::fields_of(event));
    }

    template <class Write>
    void in_a_call(Nanoseconds time, Write&& write_records) {
        if (depth_ > 0) {
            write_records();
            return;
        }
        const RegionNumber stand_in = setting_.scene.stand_in();
        enter(time, stand_in, nullptr);
        write_records();
        leave(time, stand_in);
    }

    bool has_ranks(const Arrow& message) const {
        return comms_.has_rank(message.comm, message.sender) &&
               comms_.has_rank(message.comm, location_);
    }

    template <class Event>
    void send(Nanoseconds time, const Event& event, ArrowId arrow) {
        const CommId* comm = definitions_.comm_ids.find(event.comm);
        const ProcessId to =
            comm == nullptr ? none<ProcessId> : definitions_.peer(*comm, process_, event.receiver);
        const std::optional<uint32_t> rank =
            comm == nullptr ? std::nullopt : comms_.rank_of(*comm, to);
        if (!rank) {
            return;
        }
        const uint32_t number = comms_.number_of(*comm, process_);
        const uint32_t tag = arrow != none<ArrowId>
                                 ? comms_.tag_of(arrow)
                                 : comms_.tag_of_unmatched(location_, *comm, to, event.tag, time);
        in_a_call(time, [&] {
            if constexpr (std::is_same_v<Event, MpiIsend>) {
                write(Record::Event_MpiIsend, time, *rank, number, tag, event.bytes, event.request,
                      event.tag);
            } else {
                write(Record::Event_MpiSend, time, *rank, number, tag, event.bytes, event.tag);
                has_bytes_ = true;
            }
        });
    }

    // A window, or another thread, may have the request.
    template <class Event>
    void receive(Nanoseconds time, const Event& event, ArrowId arrow) {
        const Arrow& message = setting_.arrows[arrow];
        const uint32_t rank =
            *comms_.rank_of(message.comm, definitions_.locations[message.sender].process);
        const uint32_t number = comms_.number_of(message.comm, process_);
        if constexpr (std::is_same_v<Event, MpiIrecv>) {
            if (!requests_.take(event.request)) {
                write(Record::Event_MpiIrecvRequest, time, event.request);
            }
            write(Record::Event_MpiIrecv, time, rank, number, comms_.tag_of(arrow), message.bytes,
                  event.request, event.tag);
        } else {
            write(Record::Event_MpiRecv, time, rank, number, comms_.tag_of(arrow), message.bytes,
                  event.tag);
            has_bytes_ = true;
        }
    }

    CtfSetting& setting_;
    const Definitions& definitions_;
    const Communicators& comms_;
    const LocationId location_;
    const ProcessId process_;
    StreamFile& file_;
    Nanoseconds now_ = 0;
    Nanoseconds entered_at_ = 0;
    Nanoseconds collective_begin_ = 0;
    size_t depth_ = 0;
    bool has_bytes_ = false;
    FlatMap<uint64_t, bool> requests_;
    FlatMap<CounterId, double> totals_;
};

}  // namespace

uint64_t write_ctf(const Scene& scene, const Path& folder) {
    struct Buffers {
        std::vector<char> packet;
        otf2::ChunkBuffer chunk;
    };
    CtfSetting setting{scene};
    tbb::enumerable_thread_specific<Buffers> buffers;
    IdVector<LocationId, uint64_t> counts(scene.definitions().locations.size());
    analysis::parallel_for(counts.size(), [&](size_t index) {
        if (const auto location = id_at<LocationId>(index); scene.shows(location)) {
            StreamFile file(folder / ("location_" + std::to_string(index)), buffers.local().packet);
            LocationStream stream(setting, location, file);
            Replay(scene, setting.arrows, location, stream).run(buffers.local().chunk);
            counts[location] = file.close();
        }
    });
    write_definitions(scene, setting.comms, counts, folder / "definitions");
    File description(folder / "metadata", O_WRONLY | O_CREAT | O_TRUNC);
    description.write(metadata());
    description.close();
    return setting.dropped_receives;
}

bool holds_only_ctf(const Path& folder) {
    std::vector<Path> files = entries_of(folder);
    std::erase_if(files, is_temporary_folder);
    const auto is_ours = [](const Path& file) {
        const std::string name = file.filename();
        const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        return is_any(name, {"metadata", "definitions"}) || stem == "location_";
    };
    const std::optional<File> description = File::open_if_present(folder / "metadata", O_RDONLY);
    return files.empty() || (std::all_of(files.begin(), files.end(), is_ours) && description &&
                             contains(description->read_all(), "producer = \"waitscope\""));
}

}  // namespace waitscope::formats
