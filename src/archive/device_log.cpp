#include "archive/device_log.h"

#include <fcntl.h>

#include <algorithm>
#include <bit>

#include "archive/device_clock.h"
#include "archive/live_file.h"
#include "base/text.h"
#include "codec/decoder.h"
#include "otf2/chunk_file.h"
#include "symbols/demangle.h"

namespace waitscope::archive {
namespace {

using namespace record::layout;
using otf2::StreamId;

// Shows the log's records to the `take` functions that a reader has.
template <class Reader>
class LogVisitor {
public:
    explicit LogVisitor(Reader& reader) : reader_(reader) {}

    void on(uint64_t /*time*/, const trace::Metric& event) {
        offer<WorkRecord, TieRecord, AwaitRecord, EventRecord, EventAwaitRecord, ContextAwaitRecord,
              LossRecord>(event);
    }

private:
    template <class Record, class... Others>
    void offer(const trace::Metric& event) {
        std::array<uint64_t, sizeof(Record) / sizeof(uint64_t)> words{};
        if constexpr (requires(Record record) { reader_.take(record); }) {
            if (raw(event.metric) == Record::kind && event.values.size() >= words.size()) {
                std::transform(event.values.begin(), event.values.begin() + words.size(),
                               words.begin(), [](const auto& value) { return value.bits; });
                reader_.take(std::bit_cast<Record>(words));
            }
        }
        if constexpr (sizeof...(Others) > 0) {
            offer<Others...>(event);
        }
    }

    Reader& reader_;
};

template <class Reader>
void read_log(const Path& path, Reader& reader) {
    const codec::Translation unchanged;
    codec::EventDecoder decoder(unchanged);
    LogVisitor visitor(reader);
    otf2::ChunkBuffer buffer;
    otf2::read_chunks(
        File(path, O_RDONLY), chunk_size, buffer,
        [&](std::span<const uint8_t> chunk) { return decoder.decode(chunk, visitor); });
}

// The first pass: what the second needs to know of the whole log.
struct Survey {
    DeviceClock& clock(uint64_t key) { return clocks.try_emplace(key, rate).first->second; }

    DeviceClock* clock_of(uint64_t stream) {
        const auto found = journal.streams.find(stream);
        return found == journal.streams.end() || !journal.devices.contains(found->second.device)
                   ? nullptr
                   : &clock(journal.devices.at(found->second.device).clock);
    }

    void take(const WorkRecord& work) {
        if (DeviceClock* its_clock = work.seen_done_at != 0 ? clock_of(work.stream) : nullptr) {
            const bool has_queued = work.queued != 0 && work.queued <= work.start;
            its_clock->add_not_before(has_queued ? work.queued : work.start, work.launched_at);
            its_clock->add_not_after(work.end, work.seen_done_at);
        }
    }

    void take(const TieRecord& tie) {
        clock(raw_clock).add_not_before(tie.raw_nanoseconds, tie.ticks);
        clock(raw_clock).add_not_after(tie.raw_nanoseconds, tie.ticks);
    }

    void take(const EventRecord& event) { events[{event.event, event.call}] = event.stream; }

    void take(const LossRecord& loss) {
        lost = {lost.dropped + loss.dropped, lost.unfinished + loss.unfinished};
    }

    const Journal& journal;
    long double rate;
    std::map<uint64_t, DeviceClock> clocks{};
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> events{};  // Streams, by event and call.
    LossRecord lost{};
};

const char* name_of(WorkKind what) {
    constexpr const char* names[] = {"(unknown kernel)",
                                     "COPY TO DEVICE",
                                     "COPY FROM DEVICE",
                                     "COPY ON DEVICE",
                                     "COPY BETWEEN DEVICES",
                                     "COPY",
                                     "FILL",
                                     "MAP OR UNMAP"};
    return names[raw(what) < std::size(names) ? raw(what) : raw(WorkKind::Copy)];
}

// The second pass.
class Transfer {
public:
    Transfer(Survey& survey, const WorkRegions& regions, otf2::DeviceWriter& writer,
             DeviceLogFacts& facts)
        : survey_(survey),
          journal_(survey.journal),
          regions_(regions),
          writer_(writer),
          facts_(facts) {
        for (const auto& [key, stream] : journal_.streams) {
            if (const auto device = journal_.devices.find(stream.device);
                device != journal_.devices.end()) {
                streams_[key] = facts.streams.emplace_back(
                    writer.add_stream({device->second.name, stream.context_name, stream.name}));
            }
        }
    }

    // Whatever the clocks say, work lies between its launch and the call that saw it done.
    void take(const WorkRecord& work) {
        const DeviceClock* clock = survey_.clock_of(work.stream);
        if (clock == nullptr) {
            return;
        }
        const auto earliest = static_cast<int64_t>(work.launched_at);
        const int64_t latest = work.seen_done_at == 0
                                   ? INT64_MAX
                                   : std::max(earliest, static_cast<int64_t>(work.seen_done_at));
        const int64_t start = std::clamp(clock->ticks_at(work.start), earliest, latest);
        const int64_t end = std::clamp(clock->ticks_at(work.end), start, latest);
        writer_.add(
            otf2::Work{stream(work.stream), region_of(work), start, end, work.launch, work.bytes});
        facts_.first_time = std::min<uint64_t>(facts_.first_time, start);
        facts_.last_time = std::max<uint64_t>(facts_.last_time, end);
    }

    // A stream that is not defined has had no work, so nothing waits on it or for it.
    void take(const AwaitRecord& await) {
        const auto is_known = [&](uint64_t key) {
            return key == no_stream || streams_.contains(key);
        };
        if (is_known(await.waiter) && is_known(await.awaited)) {
            writer_.add(
                otf2::Await{await.call, stream(await.waiter), stream(await.awaited), await.until});
        }
    }

    // Events are used again, so the last call before this one that set it counts.
    void take(const EventAwaitRecord& await) {
        auto set = survey_.events.lower_bound({await.event, await.call});
        if (set != survey_.events.begin() && (--set)->first.first == await.event) {
            take(AwaitRecord{await.call, await.waiter, set->second, set->first.second});
        }
    }

    void take(const ContextAwaitRecord& await) {
        for (const auto& [key, each] : journal_.streams) {
            if (each.context == await.context) {
                take(AwaitRecord{await.call, no_stream, key, await.call});
            }
        }
    }

private:
    StreamId stream(uint64_t key) const {
        const auto found = streams_.find(key);
        return found == streams_.end() ? none<StreamId> : found->second;
    }

    uint32_t region_of(const WorkRecord& work) {
        const auto [entry, is_new] = refs_.try_emplace({work.what, work.name});
        if (is_new) {
            const bool is_kernel = work.what == WorkKind::Kernel;
            const std::string symbol = is_kernel && journal_.names.contains(work.name)
                                           ? journal_.names.at(work.name)
                                           : name_of(work.what);
            entry->second =
                regions_({symbols::demangle(symbol, ""), "", 0,
                          is_kernel ? trace::RegionRole::Function : trace::RegionRole::DataTransfer,
                          work.seen_done_at == 0 ? trace::Paradigm::Cuda : trace::Paradigm::OpenCl},
                         symbol);
        }
        return entry->second;
    }

    Survey& survey_;
    const Journal& journal_;
    const WorkRegions& regions_;
    otf2::DeviceWriter& writer_;
    DeviceLogFacts& facts_;
    std::map<uint64_t, StreamId> streams_;
    std::map<std::pair<WorkKind, uint64_t>, uint32_t> refs_;
};

}  // namespace

DeviceLogFacts read_device_log(const Journal& journal, long double ticks_per_nanosecond,
                               const WorkRegions& regions, otf2::DeviceWriter& writer) {
    DeviceLogFacts facts;
    const Path live = journal.thread_file(device_log, live_suffix);
    const Path log = journal.thread_file(device_log, events_suffix);
    if (!std::filesystem::exists(live)) {
        return facts;
    }
    if (const std::optional<std::string> loss = complete_event_file(log, live).loss) {
        facts.losses.push_back("the devices' work ends early: " + *loss);
    }
    Survey survey{journal, ticks_per_nanosecond};
    read_log(log, survey);
    for (auto& [key, clock] : survey.clocks) {
        clock.fit();
    }
    Transfer transfer(survey, regions, writer, facts);
    read_log(log, transfer);
    if (survey.lost.dropped > 0) {
        facts.losses.push_back(counted(survey.lost.dropped, "record") +
                               " of devices' work dropped");
    }
    if (survey.lost.unfinished > 0) {
        facts.losses.push_back(counted(survey.lost.unfinished, "command") +
                               " of OpenCL still unfinished at the exit");
    }
    return facts;
}

}  // namespace waitscope::archive
