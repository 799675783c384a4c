#include "analysis/scan/location_scanner.h"

#include <fmt/core.h>

namespace waitscope::analysis {

LocationScanner::LocationScanner(const ScanSetting& setting, Timeline& timeline,
                                 std::function<void(size_t)> after_chunk)
    : setting_(setting),
      timeline_(timeline),
      stack_(setting.partition, setting.regions, setting.correction, timeline),
      polls_(timeline, stack_),
      messages_(setting.partition, timeline, stack_, polls_),
      collectives_(setting.partition, timeline, stack_, polls_),
      one_sided_(setting.partition, timeline, stack_),
      threads_(setting.partition, setting.rounds, timeline, stack_),
      counters_(setting.partition, timeline, stack_),
      after_chunk_(std::move(after_chunk)) {}

void LocationScanner::on_translation(const codec::Translation& translation) {
    timeline_.has_clock_offsets = translation.clock_offsets.size() >= 2;
}

// These calls may have callees before their points, so their cuts are made at once.
void LocationScanner::entered_watched_call() {
    if (stack_.kind() == CallKind::OmpBarrier) {
        threads_.entered_barrier();
    } else if (stack_.kind() == CallKind::Init) {
        stack_.mark();
    } else if (stack_.kind() == CallKind::Finalize) {
        const Point point = stack_.mark();
        timeline_.working.to = point.call;
        timeline_.finalize_order = point.order;
    }
}

void LocationScanner::leaving_watched_call() {
    if (stack_.kind() == CallKind::OmpBarrier) {
        threads_.leaving_barrier();
    } else if (stack_.kind() == CallKind::Init || stack_.kind() == CallKind::Finalize) {
        collectives_.leaving_world_call();
    } else if (setting_.partition.finds_all()) {
        polls_.leaving();
    }
}

std::optional<trace::ContextId> LocationScanner::context_of(trace::CallingContextRef ref) {
    if (const trace::ContextId* context = setting_.partition.definitions().context_ids.find(ref)) {
        return *context;
    }
    if (ref == none<trace::CallingContextRef>) {
        return none<trace::ContextId>;  // An empty stack.
    }
    timeline_.problems.note(ProblemKind::UndefinedReference, [&] {
        return fmt::format("calling context {} on {}", raw(ref), stack_.where());
    });
    return std::nullopt;
}

// An unwind distance counts the new frames, and then the one that made progress.
void LocationScanner::on(uint64_t time, const trace::CallingContextEnter& event) {
    stack_.advance(time);
    const std::optional<trace::ContextId> context = context_of(event.context);
    if (context && *context != none<trace::ContextId>) {
        enter([&] { stack_.unwind_to(*context, std::max(event.unwind_distance, 2U) - 1); });
    }
}

void LocationScanner::on(uint64_t time, const trace::CallingContextSample& event) {
    stack_.advance(time);
    if (const std::optional<trace::ContextId> context = context_of(event.context)) {
        stack_.unwind_to(*context, std::max(event.unwind_distance, 1U) - 1);
    }
}

void LocationScanner::on(uint64_t time, const trace::CallingContextLeave& event) {
    stack_.advance(time);
    const std::optional<trace::ContextId> context = context_of(event.context);
    if (context && *context != none<trace::ContextId>) {
        stack_.unwind_to(*context, 0);
        if (is_watched(stack_.kind())) {
            leaving_watched_call();
        }
        stack_.unwind_to(setting_.partition.definitions().contexts[*context].parent, 0);
    }
}

void LocationScanner::on(uint64_t time, const trace::ProgramBegin& event) {
    stack_.advance(time);
    stack_.enter(RegionKey::of_program(event.name));
}

void LocationScanner::on(uint64_t time, const trace::ProgramEnd& /*event*/) {
    stack_.advance(time);
    stack_.leave_program();
}

void LocationScanner::on(uint64_t time, const trace::BufferFlush& event) {
    stack_.advance(time);
    stack_.enter(RegionKey::of(Artificial::BufferFlush));
    stack_.excuse_until(raw(event.stop_time));
    stack_.leave(RegionKey::of(Artificial::BufferFlush));
}

void LocationScanner::on(uint64_t time, const trace::MeasurementOnOff& event) {
    stack_.advance(time);
    if (event.mode == trace::MeasurementMode::Off) {
        stack_.enter(RegionKey::of(Artificial::MeasurementOff));
    } else {
        stack_.leave(RegionKey::of(Artificial::MeasurementOff));
        ++timeline_.gaps;
    }
}

uint32_t LocationScanner::attribute(std::string_view name) const {
    const auto& keys = setting_.partition.definitions().attributes;
    const auto key = keys.find(name);
    for (const trace::Attribute& attribute : attributes_) {
        if (key != keys.end() && attribute.key == key->second) {
            return static_cast<uint32_t>(attribute.value.bits);
        }
    }
    return trace::pending::any;
}

void LocationScanner::on(uint64_t time, const trace::ParameterUnsignedInt& event) {
    namespace pending = trace::pending;
    stack_.advance(time);
    const auto& parameters = setting_.partition.definitions().parameters;
    const auto ours = parameters.find(std::string_view(pending::parameter));
    if (ours != parameters.end() && ours->second == event.parameter) {
        timeline_.ending.pending.push_back(
            {static_cast<pending::Kind>(event.value),
             messages_.envelope(trace::CommRef{attribute(pending::comm)}, attribute(pending::peer),
                                attribute(pending::tag))});
    }
}

// A call path on which no call has a record is one that the recorder does not cover.
void LocationScanner::note_missing_records() {
    const Ticks long_time = (timeline_.last_time - timeline_.first_time) / 20;
    for (const LocalPathId id : timeline_.paths.ids()) {
        const LocalPath& path = timeline_.paths[id];
        const bool matters = path.traits.needs == Needs::Records ||
                             (path.traits.needs == Needs::RecordsIfLong && path.time > long_time);
        const bool was_cut_short = id == timeline_.ending.path && path.visits == 1;
        if (matters && !path.holds_records && !was_cut_short) {
            timeline_.problems.add(
                ProblemKind::MissingRecords,
                fmt::format("{} on {}", setting_.regions.describe(path.region).name,
                            setting_.partition.name_of(timeline_.location)),
                path.visits);
        }
    }
}

void LocationScanner::finish() {
    counters_.finish();
    messages_.finish();
    stack_.finish();
    polls_.finish();
    collectives_.finish();
    threads_.finish();
    if (setting_.partition.finds_all()) {
        note_missing_records();
    }
}

}  // namespace waitscope::analysis
