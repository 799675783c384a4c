#pragma once

#include <functional>

#include "analysis/scan/collective_records.h"
#include "analysis/scan/counter_records.h"
#include "analysis/scan/device_records.h"
#include "analysis/scan/file_records.h"
#include "analysis/scan/message_records.h"
#include "analysis/scan/one_sided_records.h"
#include "analysis/scan/sample_gaps.h"
#include "analysis/scan/thread_records.h"
#include "codec/record_ids.h"
#include "codec/translation.h"

namespace waitscope::analysis {

template <class Part, class Event>
concept Takes = requires(Part part, Event event) {
    part.on(event);
};

struct ScanSetting {
    const Partition& partition;
    const RegionCatalog& regions;
    const ScanRounds& rounds;
    const TimeMap* correction;
};

// The visitor of one location's events. It hands each to the part that knows it.
class LocationScanner {
public:
    LocationScanner(const ScanSetting& setting, Timeline& timeline,
                    std::function<void(size_t)> after_chunk);

    [[gnu::always_inline]] void on(uint64_t time, const trace::Enter& event) {
        stack_.advance(time);
        enter([&]() __attribute__((always_inline)) { stack_.enter(event.region); });
    }

    [[gnu::always_inline]] void on(uint64_t time, const trace::Leave& event) {
        stack_.advance(time);
        if (is_watched(stack_.kind())) [[unlikely]] {
            leaving_watched_call();
        }
        stack_.leave(event.region);
    }

    template <class Event>
    requires Takes<MessageRecords, Event> || Takes<CollectiveRecords, Event> ||
        Takes<OneSidedRecords, Event> || Takes<ThreadRecords, Event> ||
        Takes<CounterRecords, Event> || Takes<FileRecords, Event> || Takes<DeviceRecords, Event>
    void on(uint64_t time, const Event& event) {
        stack_.advance(time);
        if constexpr (codec::is_one_of<Event, trace::ThreadFork, trace::ThreadReleaseLock>) {
            gaps_.charge_until_now();
        }
        const auto offer = [&]<class Part>(Part& part) {
            if constexpr (Takes<Part, Event>) {
                part.on(event);
            }
        };
        offer(messages_);
        offer(collectives_);
        offer(one_sided_);
        offer(threads_);
        offer(counters_);
        offer(files_);
        offer(devices_);
        timeline_.sequence = no_sequence;
    }

    void on(uint64_t time, const trace::CallingContextEnter& event);
    void on(uint64_t time, const trace::CallingContextLeave& event);
    void on(uint64_t time, const trace::CallingContextSample& event);
    void on(uint64_t time, const trace::ProgramBegin& event);
    void on(uint64_t time, const trace::ProgramEnd& event);
    void on(uint64_t time, const trace::BufferFlush& event);
    void on(uint64_t time, const trace::MeasurementOnOff& event);
    void on(uint64_t time, const trace::ParameterUnsignedInt& event);

    void on_attributes(std::span<const trace::Attribute> attributes);
    void on_translation(const codec::Translation& translation);
    void on_chunk(size_t bytes) const { after_chunk_(bytes); }
    void finish();

private:
    template <class Push>
    [[gnu::always_inline]] void enter(Push&& push) {
        const bool is_parallel_region = threads_.expects_region();
        if (is_parallel_region) [[unlikely]] {
            threads_.before_region();
        }
        push();
        if (is_parallel_region) [[unlikely]] {
            threads_.after_region();
        }
        if (is_watched(stack_.kind())) [[unlikely]] {
            entered_watched_call();
        }
    }

    void entered_watched_call();
    void leaving_watched_call();
    std::optional<trace::ContextId> context_of(trace::CallingContextRef ref);
    uint32_t attribute(std::string_view name) const;
    void note_missing_records();

    const ScanSetting setting_;
    Timeline& timeline_;
    CallStack stack_;
    PollWatch polls_;
    MessageRecords messages_;
    CollectiveRecords collectives_;
    OneSidedRecords one_sided_;
    ThreadRecords threads_;
    CounterRecords counters_;
    FileRecords files_;
    DeviceRecords devices_;
    SampleGaps gaps_;
    const bool is_summary_;
    const trace::AttributeRef calls_key_;
    const trace::AttributeRef sequence_key_;
    const trace::AttributeRef neighbours_key_;
    FlatMap<LocalPathId, uint64_t> summed_calls_;   // In a summary, which has no others.
    std::span<const trace::Attribute> attributes_;  // The latest list.
    std::function<void(size_t)> after_chunk_;
};

}  // namespace waitscope::analysis
