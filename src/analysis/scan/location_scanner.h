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
#include "analysis/scan/wake_records.h"
#include "codec/record_ids.h"
#include "codec/translation.h"

namespace waitscope::analysis {

template <class Part, class Event>
concept Takes = requires(Part part, Event event) {
    part.on(event);
};

// What the scans of all locations share.
struct ScanSetting {
    const RegionCatalog& regions;
    const ScanRounds& rounds;
    Scan& tables;
    ByLocation<Forks>& forks;
    Table<LooseEnd>& loose_ends;
};

// The visitor of one location's events. It hands each to the part that knows it.
class LocationScanner {
public:
    // `correction` is null if the times are to stay as they are.
    LocationScanner(const ScanContext& scan, const ScanSetting& setting, const TimeMap* correction,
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
    [[gnu::always_inline]] void on(uint64_t time, const Event& event) {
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
        set_sequence(no_sequence);
    }

    // An unwind distance counts the new frames, and then the one that made progress.
    [[gnu::always_inline]] void on(uint64_t time, const trace::CallingContextEnter& event) {
        stack_.advance(time);
        const trace::ContextId* context = context_of(event.context);
        if (context != nullptr && *context != none<trace::ContextId>) {
            enter([&]() __attribute__((always_inline)) {
                gaps_.charge_until_now();
                stack_.enter(*context, std::max(event.unwind_distance, 2U) - 1);
            });
            gaps_.begin(false);
        }
    }

    [[gnu::always_inline]] void on(uint64_t time, const trace::CallingContextLeave& event) {
        stack_.advance(time);
        const trace::ContextId* context = context_of(event.context);
        if (context != nullptr && *context != none<trace::ContextId>) {
            gaps_.charge_until_now();
            stack_.return_to(*context);
            gaps_.begin(true);
            if (is_watched(stack_.kind())) [[unlikely]] {
                leaving_watched_call();
            }
            stack_.leave(*context);
        }
    }

    void on(uint64_t time, const trace::CallingContextSample& event);
    void on(uint64_t time, const trace::ProgramBegin& event);
    void on(uint64_t time, const trace::ProgramEnd& event);
    void on(uint64_t time, const trace::BufferFlush& event);
    void on(uint64_t time, const trace::MeasurementOnOff& event);
    void on(uint64_t time, const trace::ParameterUnsignedInt& event);

    void on_attributes(std::span<const trace::Attribute> attributes);
    void on_translation(const codec::Translation& translation);
    void on_start(const uint64_t& events);
    void on_chunk(size_t bytes) const { after_chunk_(bytes); }
    void on_end();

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

    // Null if the trace does not define it.
    [[gnu::always_inline]] const trace::ContextId* context_of(trace::CallingContextRef ref) {
        const trace::ContextId* context = context_ids_.find(ref);
        return context != nullptr ? context : undefined_context(ref);
    }

    void set_sequence(uint32_t sequence) {
        messages_.set_sequence(sequence);
        collectives_.set_sequence(sequence);
    }

    void entered_watched_call();
    void leaving_watched_call();
    const trace::ContextId* undefined_context(trace::CallingContextRef ref);
    uint64_t attribute(std::string_view name) const;
    void note_pending(trace::pending::Kind kind);
    void note_stop(trace::stopped::Life life);
    void note_missing_records();

    const RegionCatalog& regions_;
    const ScanContext scan_;
    const RefMap<trace::CallingContextRef, trace::ContextId>& context_ids_ =
        scan_.partition.definitions().context_ids;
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
    WakeRecords wakes_;
    Column<Annotation>& annotations_;
    const bool is_summary_;
    const trace::AttributeRef calls_key_;
    const trace::AttributeRef sequence_key_;
    const trace::AttributeRef neighbours_key_;
    const trace::ParameterRef cpu_wait_key_ =
        scan_.partition.definitions().parameter(trace::parameter::cpu_wait);
    const trace::ParameterRef stopped_key_ =
        scan_.partition.definitions().parameter(trace::stopped::parameter);
    FlatMap<LocalPathId, uint64_t> summed_calls_;   // In a summary, which has no others.
    std::span<const trace::Attribute> attributes_;  // The latest list.
    std::function<void(size_t)> after_chunk_;
};

}  // namespace waitscope::analysis
