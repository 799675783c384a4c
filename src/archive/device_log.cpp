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

using WorkName = std::pair<WorkKind, uint64_t>;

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

uint32_t define_region_of(const WorkRecord& work, const Journal& journal,
                          const WorkRegions& regions) {
    const bool is_kernel = work.what == WorkKind::Kernel;
    const std::string symbol = is_kernel && journal.names.contains(work.name)
                                   ? journal.names.at(work.name)
                                   : name_of(work.what);
    return regions({symbols::demangle(symbol, ""), "", 0,
                    is_kernel ? trace::RegionRole::Function : trace::RegionRole::DataTransfer,
                    work.seen_done_at == 0 ? trace::Paradigm::Cuda : trace::Paradigm::OpenCl},
                   symbol);
}

}  // namespace

// The first pass: what the second needs to know of the whole log.
struct DeviceSurvey {
    DeviceClock& clock(uint64_t key) { return clocks.try_emplace(key, rate).first->second; }

    // Null if the journal lacks the stream or its device.
    const JournalDevice* device_of(uint64_t stream) const {
        const auto found = journal.streams.find(stream);
        const auto device = found == journal.streams.end()
                                ? journal.devices.end()
                                : journal.devices.find(found->second.device);
        return device == journal.devices.end() ? nullptr : &device->second;
    }

    void take(const WorkRecord& work) {
        const JournalDevice* device = device_of(work.stream);
        if (device == nullptr) {
            return;
        }
        if (regions.try_emplace({work.what, work.name}).second) {
            first_of_each_region.push_back(work);
        }
        if (work.seen_done_at != 0) {
            DeviceClock& its_clock = clock(device->clock);
            const bool has_queued = work.queued != 0 && work.queued <= work.start;
            its_clock.add_not_before(has_queued ? work.queued : work.start, work.launched_at);
            its_clock.add_not_after(work.end, work.seen_done_at);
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
    std::vector<WorkRecord> first_of_each_region{};
    std::map<WorkName, uint32_t> regions{};  // The refs are filled in between the passes.
    LossRecord lost{};
    std::optional<std::string> early_end{};
};

namespace {

// The second pass.
class Transfer {
public:
    Transfer(DeviceSurvey& survey, otf2::DeviceWriter& writer)
        : survey_(survey), journal_(survey.journal), writer_(writer) {
        for (const auto& [key, stream] : journal_.streams) {
            if (const auto device = journal_.devices.find(stream.device);
                device != journal_.devices.end()) {
                streams_[key] =
                    writer.add_stream({device->second.name, stream.context_name, stream.name});
            }
        }
    }

    // Whatever the clocks say, work lies between its launch and the call that saw it done.
    void take(const WorkRecord& work) {
        const JournalDevice* device = survey_.device_of(work.stream);
        const auto region = survey_.regions.find({work.what, work.name});
        if (device == nullptr || region == survey_.regions.end()) {
            return;
        }
        const DeviceClock& clock = survey_.clock(device->clock);
        const auto earliest = static_cast<int64_t>(work.launched_at);
        const int64_t latest = work.seen_done_at == 0
                                   ? INT64_MAX
                                   : std::max(earliest, static_cast<int64_t>(work.seen_done_at));
        const int64_t start = std::clamp(clock.ticks_at(work.start), earliest, latest);
        const int64_t end = std::clamp(clock.ticks_at(work.end), start, latest);
        writer_.add(
            otf2::Work{stream(work.stream), region->second, start, end, work.launch, work.bytes});
        extent_.include({static_cast<uint64_t>(start), static_cast<uint64_t>(end)});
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

    TimeExtent extent() const { return extent_; }

private:
    StreamId stream(uint64_t key) const {
        const auto found = streams_.find(key);
        return found == streams_.end() ? none<StreamId> : found->second;
    }

    DeviceSurvey& survey_;
    const Journal& journal_;
    otf2::DeviceWriter& writer_;
    std::map<uint64_t, StreamId> streams_;
    TimeExtent extent_;
};

}  // namespace

bool has_device_log(const Journal& journal) {
    return std::filesystem::exists(journal.thread_file(device_log, live_suffix));
}

DeviceLog::DeviceLog(const Journal& journal, long double ticks_per_nanosecond)
    : survey_(std::make_unique<DeviceSurvey>(DeviceSurvey{journal, ticks_per_nanosecond})) {
    const Path log = journal.thread_file(device_log, events_suffix);
    survey_->early_end =
        complete_event_file(log, journal.thread_file(device_log, live_suffix)).loss;
    read_log(log, *survey_);
    for (auto& [key, clock] : survey_->clocks) {
        clock.fit();
    }
}

DeviceLog::DeviceLog(DeviceLog&&) noexcept = default;
DeviceLog::~DeviceLog() = default;

void DeviceLog::define_regions(const WorkRegions& regions) {
    for (const WorkRecord& work : survey_->first_of_each_region) {
        survey_->regions[{work.what, work.name}] =
            define_region_of(work, survey_->journal, regions);
    }
}

TimeExtent DeviceLog::hand_to(otf2::DeviceWriter& writer) {
    Transfer transfer(*survey_, writer);
    read_log(survey_->journal.thread_file(device_log, events_suffix), transfer);
    return transfer.extent();
}

std::vector<std::string> DeviceLog::losses() const {
    std::vector<std::string> losses;
    if (const std::optional<std::string>& why = survey_->early_end) {
        losses.push_back("the devices' work ends early: " + *why);
    }
    if (survey_->lost.dropped > 0) {
        losses.push_back(counted(survey_->lost.dropped, "record") + " of devices' work dropped");
    }
    if (survey_->lost.unfinished > 0) {
        losses.push_back(counted(survey_->lost.unfinished, "command") +
                         " of OpenCL still unfinished at the exit");
    }
    return losses;
}

}  // namespace waitscope::archive
